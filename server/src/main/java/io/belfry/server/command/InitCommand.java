package io.belfry.server.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.push.support.Failures;
import io.belfry.server.host.DataDir;
import io.belfry.server.support.UserException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "init", description = "Writes a commented configuration with fresh secrets.")
public final class InitCommand implements Runnable {
  @Parameters(arity = "0..1", paramLabel = "FILE", description = "Default: belfry.yaml.")
  private Path argument = Path.of("belfry.yaml");

  @Option(names = "--config", paramLabel = "FILE", description = "The same as FILE.")
  private @Nullable Path option;

  @Override
  public void run() {
    Path file = Objects.requireNonNullElse(option, argument);
    try (InputStream template =
        Objects.requireNonNull(getClass().getResourceAsStream("/io/belfry/server/init.yaml"))) {
      String text =
          Pattern.compile("@SECRET@")
              .matcher(new String(template.readAllBytes(), UTF_8))
              .replaceAll(placeholder -> DataDir.newSecret());
      Files.writeString(Files.createFile(file, DataDir.ownerOnly(file, "rw-------")), text);
    } catch (FileAlreadyExistsException e) {
      throw new UserException(file + " exists, and was left as it is. Name another file.", e);
    } catch (NoSuchFileException e) {
      throw new UserException(file + ": its folder does not exist. Create that first.", e);
    } catch (IOException e) {
      throw new UserException(file + " cannot be written: " + Failures.describe(e), e);
    }
    System.out.println(
        "Wrote " + file + ", readable only by you. Pass it to any command with --config.");
  }
}
