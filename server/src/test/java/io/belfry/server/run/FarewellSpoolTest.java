package io.belfry.server.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.member.PendingFarewell;
import io.belfry.member.format.Farewell;
import io.belfry.member.format.MemberId;
import io.belfry.member.format.MemberPaths;
import io.belfry.member.format.Origin;
import io.belfry.testkit.Repository;
import io.belfry.testkit.ZooKeeperServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.curator.framework.CuratorFramework;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FarewellSpoolTest {
  @TempDir Path folder;

  @Test
  void opensTheStoredFormat() throws IOException {
    var spool =
        new FarewellSpool(Repository.root().resolve("server/src/test/resources/formats/spool-1"));

    PendingFarewell stored = spool.read(spool.list().get(0)).orElseThrow().pending();

    assertThat(stored.group()).isEqualTo("爬虫/news");
    assertThat(stored.id()).isEqualTo(new MemberId("crawl@7", "0123456789abcdef"));
    assertThat(stored.farewell())
        .extracting(Farewell::clean, Farewell::exitStatus, Farewell::uptime)
        .containsExactly(false, 3, Duration.ofSeconds(5));
  }

  @Test
  void keepsTheOrderAndAnyName() throws IOException {
    var spool = new FarewellSpool(folder.resolve("new"));
    List<String> names = List.of("z", "../a\r\nb", "爬虫 🕷", "a");
    for (String name : names) {
      spool.add(pending(name, 1));
    }

    List<String> read = new ArrayList<>();
    for (Path file : spool.list()) {
      read.add(spool.read(file).orElseThrow().pending().id().name());
    }
    assertThat(read).isEqualTo(names);
  }

  @Test
  void whenFullACleanFarewellIsDroppedBeforeAnOlderDeath() throws IOException {
    var spool = new FarewellSpool(folder);
    Path death = spool.add(pending("a", 1));
    Path clean = spool.add(pending("b", 0));
    for (int i = 3; i <= FarewellSpool.MAX_FILES; i++) {
      Files.createLink(folder.resolve("%012d-x.farewell".formatted(i)), death);
    }

    Path added = spool.add(pending("c", 1));

    assertThat(spool.list())
        .hasSize(FarewellSpool.MAX_FILES)
        .contains(death, added)
        .doesNotContain(clean);
  }

  @Test
  void aDamagedFileDelaysNoOtherAndASenderGivesUpWithoutLosingAny() throws Exception {
    var spool = new FarewellSpool(folder);
    Files.write(spool.add(pending("cut", 1)), new byte[] {-1, 0});
    spool.add(pending("whole", 1));
    try (var zooKeeper = new ZooKeeperServer()) {
      var sender = new FarewellSender(spool, zooKeeper.hosts());
      zooKeeper.stop();
      assertThat(sender.send(Duration.ofMillis(300), () -> {})).isFalse();
      assertThat(spool.list()).hasSize(1);

      zooKeeper.restart();

      assertThat(sender.send(PendingFarewell.RETRY_LIMIT, () -> {})).isTrue();
      try (CuratorFramework client = zooKeeper.client()) {
        assertThat(client.getChildren().forPath(MemberPaths.farewells("jobs")))
            .containsExactly("whole@1f");
      }
    }
  }

  @Test
  void sendsALaterReleasesFieldsAndLeavesItsOtherVersionsAlone() throws Exception {
    Files.writeString(
        folder.resolve("000000000001-1f.farewell"),
        """
        jobs
        new@1f
        {"version":1,"clean":false,"output":["last line"]}
        %s
        a fifth line
        """
            .formatted(EndTime.format(Duration.ofHours(1))));
    Path otherVersion = Files.writeString(folder.resolve("000000000002-2f.farewell2"), "?");
    try (var zooKeeper = new ZooKeeperServer();
        CuratorFramework client = zooKeeper.client()) {
      var sender = new FarewellSender(new FarewellSpool(folder), zooKeeper.hosts());

      assertThat(sender.send(PendingFarewell.RETRY_LIMIT, () -> {})).isTrue();

      byte[] sent = client.getData().forPath(MemberPaths.farewells("jobs") + "/new@1f");
      assertThat(sent).asString(UTF_8).contains("\"output\":[\"last line\"]");
      assertThat(Farewell.parse(sent).map(Farewell::age).map(Duration::toHours)).contains(1L);
      assertThat(otherVersion).exists();
    }
  }

  @Test
  void aStepOfTheClockDoesNotChangeAnAge() {
    String[] time = EndTime.format(Duration.ofHours(1)).split(" ", -1);
    for (long step : List.of(-86_400_000L, 86_400_000L)) {
      String stepped = (Long.parseLong(time[0]) + step) + " " + time[1] + " ";
      assertThat(EndTime.age(stepped + time[2]).toHours()).isEqualTo(1);
      assertThat(EndTime.age(stepped + "another-boot").toHours()).isEqualTo(step < 0 ? 25 : 0);
    }
  }

  private static PendingFarewell pending(String name, int status) {
    var farewell = new Farewell(Origin.UNKNOWN, status == 0, status, null);
    return new PendingFarewell("jobs", new MemberId(name, "1f"), farewell, System.nanoTime());
  }
}
