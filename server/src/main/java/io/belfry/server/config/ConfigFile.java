package io.belfry.server.config;

import io.belfry.push.support.Failures;
import io.belfry.server.support.UserException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/**
 * Where a configuration came from. The file is parsed only as far as YAML's nodes, which keep each
 * value as it was typed: a password of 007 or a phone number with a plus is not read as a number.
 */
public record ConfigFile(@Nullable Path path, Map<String, String> environment) {
  /** The parser's words for an unquoted cron schedule. */
  private static final Pattern UNQUOTED_SIGN = Pattern.compile("\\balias\\b|character '@'");

  /** The top level of the file, or an empty one if there is no file. */
  public static Section load(@Nullable Path path) {
    return new ConfigFile(path, System.getenv()).root();
  }

  public Section root() {
    return new Section(this, new KeyLocations(path), "", path == null ? null : parse(path));
  }

  private static Node parse(Path path) {
    var settings = LoadSettings.builder().setSchema(new CoreSchema()).build();
    try (InputStream in = Files.newInputStream(path)) {
      // A failed export leaves an empty file, and running on the defaults would alert nobody.
      return new Compose(settings)
          .composeInputStream(in)
          .orElseThrow(
              () ->
                  new UserException(
                      path + ": has no settings. To use the defaults, leave out --config."));
    } catch (NoSuchFileException e) {
      throw new UserException(path + ": no such file. `belfry init` writes one.", e);
    } catch (MarkedYamlEngineException e) {
      // The parser's own message quotes the line, which may hold a secret.
      int line = e.getProblemMark().map(mark -> mark.getLine() + 1).orElse(1);
      if (UNQUOTED_SIGN.matcher(e.getContext() + " " + e.getProblem()).find()) {
        throw new UserException(
            "%s:%d: this is not valid YAML: a value that starts with * or @ needs quotes, as in schedule: \"*/5 * * * *\". Without them, * refers to an &anchor above."
                .formatted(path, line));
      }
      throw new UserException(
          "%s:%d: this is not valid YAML, here or just above. Indent with spaces, not tabs; write \"key: value\" with an ASCII colon and a plain space, not a no-break one from a web page; and put a value in single quotes if it holds any of : # { } [ ] , * & ! @ %% \\"
              .formatted(path, line));
    } catch (IOException | YamlEngineException e) {
      throw new UserException(
          e.getCause() instanceof CharacterCodingException
              ? path + ": the file is not in UTF-8. Save it as UTF-8."
              : path + ": cannot be read: " + Failures.describe(e));
    }
  }

  /** Relative paths start at the file's folder, so that the working directory does not matter. */
  Path resolve(String typed) {
    if (typed.equals("~") || typed.startsWith("~/")) {
      String home = environment.getOrDefault("HOME", System.getProperty("user.home"));
      return Path.of(home, typed.substring(1));
    }
    return path == null
        ? Path.of(typed).toAbsolutePath()
        : path.toAbsolutePath().resolveSibling(typed);
  }

  /** Leaves out the environment, which holds secrets. */
  @Override
  public String toString() {
    return path == null ? "the defaults" : path.toString();
  }
}
