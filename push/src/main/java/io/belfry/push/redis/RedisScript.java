package io.belfry.push.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.RedisNoScriptException;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.codec.Base16;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** Lua that Redis runs atomically, and the digest by which it is called. */
public record RedisScript(String source, String digest) {
  /** Joins the resources of these names from the owner's package. */
  public static RedisScript of(Class<?> owner, String... names) {
    var source = new StringBuilder();
    for (String name : names) {
      try (InputStream file = owner.getResourceAsStream(name)) {
        source.append(new String(file.readAllBytes(), UTF_8));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return new RedisScript(source.toString(), Base16.digest(source.toString().getBytes(UTF_8)));
  }

  /** Runs a script that returns an array, whose items are longs and byte arrays. */
  public List<Object> run(
      RedisCommands<String, byte[]> redis, List<String> keys, List<byte[]> arguments) {
    String[] names = keys.toArray(String[]::new);
    byte[][] values = arguments.toArray(byte[][]::new);
    try {
      return redis.evalsha(digest, ScriptOutputType.MULTI, names, values);
    } catch (RedisNoScriptException notLoaded) {
      return redis.eval(source, ScriptOutputType.MULTI, names, values);
    }
  }

  /** Numbers or texts as a script's arguments, in a list that the caller may add to. */
  public static List<byte[]> arguments(Object... values) {
    List<byte[]> arguments = new ArrayList<>();
    for (Object value : values) {
      arguments.add(value.toString().getBytes(UTF_8));
    }
    return arguments;
  }

  /** A string from a reply. */
  public static String text(Object item) {
    return new String((byte[]) item, UTF_8);
  }
}
