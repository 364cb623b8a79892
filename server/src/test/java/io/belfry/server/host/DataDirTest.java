package io.belfry.server.host;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.server.config.ConfigFile;
import io.belfry.server.config.NodeConfig;
import io.belfry.server.config.Section;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DataDirTest {
  @TempDir Path home;

  private DataDir dataDir() {
    Section root = new ConfigFile(null, Map.of("HOME", home.toString())).root();
    return new LocalNode(NodeConfig.read(root), root.locations()).dataDir();
  }

  @Test
  void secretsAreGeneratedOnceForTheirOwnerAlone() throws Exception {
    assertThat(IntStream.range(0, 16).parallel().mapToObj(i -> dataDir().apiKey()).distinct())
        .hasSize(1);
    assertThat(dataDir().tokenSecret())
        .hasSizeGreaterThanOrEqualTo(32)
        .isNotEqualTo(dataDir().apiKey());
    Path file = dataDir().secretsFile();
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-------");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file.getParent())))
        .isEqualTo("rwx------");
  }

  @Test
  void opensVersion1() throws Exception {
    Files.copy(
        getClass().getResourceAsStream("/formats/data-dir-1/secrets.properties"),
        dataDir().folder("").resolve("secrets.properties"));
    assertThat(dataDir().apiKey()).isEqualTo("sample-api-key-000000000000");
    assertThat(dataDir().tokenSecret()).isEqualTo("sample-token-secret-0000000000000000");
    assertThat(dataDir().zooKeeperAuth()).isEqualTo("belfry:sample-password");
  }

  @Test
  void aDamagedFileIsNamedAndKept() throws Exception {
    Path file = Files.writeString(dataDir().folder("").resolve("secrets.properties"), "version=9");
    assertThatThrownBy(dataDir()::apiKey).hasMessageContaining(file + ": is damaged");
    assertThat(file).hasContent("version=9");
  }
}
