package io.belfry.system.watch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.testkit.Belfry;
import io.belfry.testkit.Receiver;
import io.belfry.testkit.Repository;
import io.belfry.testkit.ZooKeeperServer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.KeeperException.NoAuthException;
import org.apache.zookeeper.ZKUtil;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The recipe in docs/watching.md, against real Dubbo. */
@Order(4)
class DubboTest {
  private static final String PASSWORD = "test-registry-password";
  private static final String REGISTRY_AUTH = "dubbo:" + PASSWORD;

  @TempDir Path folder;

  @Test
  void aBlueGreenDeployPagesNobodyAndACrashDoes() throws Exception {
    try (var zookeeper = new ZooKeeperServer();
        var hook = new Receiver();
        Belfry belfry = monitor(zookeeper, hook);
        var blue = new DubboProvider(folder, zookeeper.hosts(), true)) {
      String old = blue.member();
      Fleet.awaitMember(belfry.start(), "up " + old);
      restartAt(belfry, "+60m");
      try (var green = new DubboProvider(folder, zookeeper.hosts(), true)) {
        Fleet.awaitMember(belfry, "up " + green.member());
        restartAt(belfry, "+64m");
        blue.process().terminate();
        belfry.process().awaitOutput(old + " vanished");

        // Alerts come in order, so one for the deploy would come before this one.
        green.process().kill();
        hook.awaitAlert("firing member-down " + green.member());
        assertThat(hook.story()).noneMatch(line -> line.endsWith(old));
      }
    }
  }

  @Test
  void aRegistryWithAPasswordIsWatchedAndThePasswordOpensNothingElse() throws Exception {
    try (var zookeeper = new ZooKeeperServer();
        var hook = new Receiver();
        Belfry belfry = monitor(zookeeper, hook);
        var provider = new DubboProvider(folder, REGISTRY_AUTH + "@" + zookeeper.hosts(), true);
        CuratorFramework asDubbo =
            ZooKeeperServer.connect(zookeeper.hosts(), 30_000, REGISTRY_AUTH);
        CuratorFramework asBelfry =
            ZooKeeperServer.connect(zookeeper.hosts(), 30_000, Belfry.ZOOKEEPER_AUTH)) {
      String member = provider.member();
      belfry.start();
      assertThat(hook.awaitAlert("firing group-unreadable dubbo/").json().toString())
          .contains("zookeeper.read-auth");
      belfry.process().terminate();

      belfry.set("zookeeper.read-auth", REGISTRY_AUTH).start();
      Fleet.awaitMember(belfry, "up " + member);
      hook.awaitAlert("resolved group-unreadable dubbo/");
      provider.process().kill();
      hook.awaitAlert("firing member-down " + member);

      ZooKeeper owner = asBelfry.getZookeeperClient().getZooKeeper();
      ZooKeeper registry = asDubbo.getZookeeperClient().getZooKeeper();
      List<String> texts = new ArrayList<>();
      for (String path : ZKUtil.listSubTreeBFS(owner, "/belfry/monitor")) {
        texts.add(path + new String(owner.getData(path, false, null), UTF_8));
        assertThatThrownBy(() -> registry.getData(path, false, null), path)
            .isInstanceOf(NoAuthException.class);
        assertThatThrownBy(() -> registry.setData(path, new byte[0], -1), path)
            .isInstanceOf(NoAuthException.class);
      }
      texts.add(belfry.process().output() + belfry.status() + hook.notices());
      assertThat(String.join("\n", texts)).doesNotContain(PASSWORD, DubboProvider.TOKEN);
    }
  }

  @Test
  void aProviderThatIsNotDynamicIsNotCountedAsAlive() throws Exception {
    try (var zookeeper = new ZooKeeperServer();
        var hook = new Receiver();
        Belfry belfry = monitor(zookeeper, hook);
        var provider = new DubboProvider(folder, zookeeper.hosts(), false)) {
      String member = provider.member();
      provider.process().kill();

      Fleet.awaitMember(belfry.start(), "persistent " + member);
      hook.awaitAlert("firing group-below-minimum " + DubboProvider.GROUP + "/");
      belfry.process().awaitOutput("has persistent nodes");
    }
  }

  /** With the recipe's entry under {@code watch}, but a shorter grace. */
  private Belfry monitor(ZooKeeperServer zookeeper, Receiver hook) {
    assertThat(Repository.root().resolve("docs/watching.md"))
        .content(UTF_8)
        .contains(
            "{group: dubbo, path: \"/dubbo/*/providers\", pool: true, minimum: 1, grace: 90s}");
    Map<String, Object> recipe =
        Map.of(
            "group",
            "dubbo",
            "path",
            "/dubbo/*/providers",
            "pool",
            true,
            "minimum",
            1,
            "grace",
            "2s");
    return new Belfry(folder, "monitor")
        .roles("monitor")
        .zookeeper(zookeeper.hosts())
        .set("channels.hook", hook.channel())
        .set("alerts.pace", "0s")
        .set("watch", List.of(recipe));
  }

  /** Lets time pass without waiting for it. */
  private static void restartAt(Belfry belfry, String offset) {
    belfry.close();
    List<String> command = new ArrayList<>(List.of("env", "FAKETIME_DONT_FAKE_MONOTONIC=1"));
    command.addAll(List.of("FAKETIME_FORCE_MONOTONIC_FIX=0", "faketime", "-m", "-f", offset));
    command.addAll(Belfry.jar("-Xmx256m"));
    belfry.program(command).start();
  }
}
