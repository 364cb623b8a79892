package io.belfry.testkit;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.Stream;

/** Where the checkout is. Maven and the benchmark's script pass it as {@code belfry.root}. */
public final class Repository {
  private Repository() {}

  public static Path root() {
    return Path.of(System.getProperty("belfry.root", ".")).toAbsolutePath().normalize();
  }

  /** A new folder for a run's files, which the next clean build removes. */
  public static Path newFolder(String prefix) throws IOException {
    return Files.createTempDirectory(Files.createDirectories(root().resolve("target")), prefix);
  }

  /** The product under test. {@code -Dbelfry.jar} names another build, such as a release. */
  public static Path jar() {
    return root().resolve(System.getProperty("belfry.jar", "server/target/belfry.jar"));
  }

  /** Finds a program in {@code .tools/bin}, where {@code ./test} unpacks some, or on the PATH. */
  public static Optional<String> program(String program) {
    String[] path = System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1);
    return Stream.concat(Stream.of(root().resolve(".tools/bin")), Arrays.stream(path).map(Path::of))
        .map(folder -> folder.resolve(program))
        .filter(Files::isExecutable)
        .map(Path::toString)
        .findFirst();
  }
}
