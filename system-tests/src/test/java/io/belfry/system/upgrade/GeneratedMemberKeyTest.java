package io.belfry.system.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.testkit.Belfry;
import io.belfry.testkit.Release;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GeneratedMemberKeyTest {
  @Test
  void aSecretsFileOfTheReleaseGainsTheKeyOnceItIsWritableAndTheReleaseStillReadsIt(
      @TempDir Path folder) throws Exception {
    try (var belfry = new Belfry(folder, "one")) {
      belfry.roles("monitor").set("api-key", null).set("member-key", null);
      belfry.program(Release.program());
      Path secrets = belfry.configFile().resolveSibling("data/secrets.properties");
      assertThat(startAndStop(belfry)).contains("API key    in " + secrets);
      String released = Files.readString(secrets);

      Files.setPosixFilePermissions(secrets, PosixFilePermissions.fromString("r--------"));
      belfry.program(Belfry.jar("-Xmx256m"));
      assertThat(startAndStop(belfry))
          .containsOnlyOnce("cannot add a member-key (it is read-only)")
          .doesNotContain("Member key");
      assertThat(secrets).hasContent(released);

      Files.setPosixFilePermissions(secrets, PosixFilePermissions.fromString("rw-------"));
      assertThat(startAndStop(belfry))
          .contains("Member key in " + secrets)
          .doesNotContain(belfry.memberKey());
      String upgraded = released + "member-key=" + belfry.memberKey() + "\n";
      assertThat(secrets).hasContent(upgraded);

      startAndStop(belfry.program(Release.program()));
      assertThat(secrets).hasContent(upgraded);
    }
  }

  private static String startAndStop(Belfry belfry) {
    assertThat(belfry.start().process().terminate()).isZero();
    return belfry.process().output();
  }
}
