package io.belfry.bench.watch;

import io.belfry.member.format.MemberId;
import io.belfry.member.format.MemberPaths;
import io.belfry.member.format.MemberRecord;
import io.belfry.member.format.Origin;
import io.belfry.testkit.Belfry;
import io.belfry.testkit.Child;
import io.belfry.testkit.Receiver;
import io.belfry.testkit.ZooKeeperServer;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.FourLetterWordMain;

/**
 * One monitor with a 256 MB heap on an outside ZooKeeper, watching one large group. The members are
 * nodes in Belfry's own format that share a session, as a process each would not fit.
 */
final class Scale {
  private static final String GROUP = "fleet";
  private static final int WARM_UP = 200;
  private static final int SAMPLES = 200;
  private static final int BATCH = 500;

  private final ZooKeeperServer zookeeper;
  private final ZooKeeper members;
  private final Receiver hook;
  private final Belfry belfry;

  private Scale(ZooKeeperServer zookeeper, ZooKeeper members, Receiver hook, Belfry belfry) {
    this.zookeeper = zookeeper;
    this.members = members;
    this.hook = hook;
    this.belfry = belfry;
  }

  static void measure(Path folder, int size, Results figures) throws Exception {

    try (var zookeeper = new ZooKeeperServer();
        var hook = new Receiver();
        CuratorFramework client = zookeeper.client();
        Belfry belfry =
            ServerProcess.withSmallHeap(folder, "scale")
                .roles("monitor")
                .zookeeper(zookeeper.hosts())
                .set("channels.hook", hook.channel())
                .start()) {
      client.create().forPath(MemberPaths.members(GROUP));
      var scale = new Scale(zookeeper, client.getZookeeperClient().getZooKeeper(), hook, belfry);
      String name = "among-" + size + "-";
      scale.join(size, name, figures);
      scale.dieOneByOne(name, figures);
      scale.dieTogether(size, name, figures);
    }
  }

  private void join(int size, String name, Results figures) throws Exception {
    for (int first = 0; first < size; first += BATCH) {
      members.multi(IntStream.range(first, first + BATCH).mapToObj(Scale::creation).toList());
    }
    ServerProcess.awaitAlive(belfry, GROUP, size);
    List<Long> nanos = new ArrayList<>();
    for (int i = 0; i < 11; i++) {
      long began = System.nanoTime();
      belfry.get("/v1/status");
      nanos.add(System.nanoTime() - began);
    }
    figures.addTimes(name + "status", nanos);
    figures.add(name + "live-heap-mb", ServerProcess.liveHeapMegabytes(belfry));
  }

  /** Each member returns before the next dies, so the work is that of a death and a return. */
  private void dieOneByOne(String name, Results figures) throws Exception {
    for (int i = 0; i < WARM_UP; i++) {
      dieAndReturn(i);
    }
    Duration cpu = ServerProcess.cpu(belfry);
    long requests = zooKeeperRequests();
    List<Long> nanos = new ArrayList<>();
    for (int i = WARM_UP; i < WARM_UP + SAMPLES; i++) {
      nanos.add(dieAndReturn(i));
    }
    figures.addTimes(name + "death-to-webhook", nanos);
    figures.add(
        name + "cpu-ms-per-death",
        ServerProcess.cpu(belfry).minus(cpu).toMillis() / (double) SAMPLES);
    figures.add(
        name + "zookeeper-requests-per-death", (zooKeeperRequests() - requests) / (double) SAMPLES);
  }

  private long dieAndReturn(int member) throws Exception {
    long nanos = untilNotice(Op.delete(path(member), -1));
    untilNotice(creation(member));
    return nanos;
  }

  private long untilNotice(Op change) throws Exception {
    int before = hook.requests();
    long began = System.nanoTime();
    members.multi(List.of(change));
    while (hook.requests() == before) {
      if (System.nanoTime() - began > Child.PATIENCE.toNanos()) {
        throw new IllegalStateException("No notice came for " + change.getPath());
      }
      LockSupport.parkNanos(200_000);
    }
    return System.nanoTime() - began;
  }

  private void dieTogether(int size, String name, Results figures) throws InterruptedException {
    int expected = 2 * (WARM_UP + SAMPLES) + size;
    long began = System.nanoTime();
    members.close();
    belfry
        .process()
        .awaitWhileAlive(
            "every death",
            () ->
                hook.notices().stream().mapToInt(n -> n.body().path("alerts").size()).sum()
                    == expected);
    figures.add(
        name + "all-dead-to-webhook-ms", (hook.alerts().get(expected - 1).nanos() - began) / 1e6);
  }

  /** All that the server has received, this program's own two for each death included. */
  private long zooKeeperRequests() throws Exception {
    String report = FourLetterWordMain.send4LetterWord("127.0.0.1", zookeeper.port(), "srvr");
    return ServerProcess.number(report, "Received: (\\d+)");
  }

  private static String path(int member) {
    return MemberPaths.member(GROUP, new MemberId("crawler-" + member, "0123456789abcdef"), 1);
  }

  private static Op creation(int member) {
    var origin = new Origin("host-" + member + ".example.com", 4242L, Instant.now());
    byte[] record = new MemberRecord(origin, null, null, List.of()).toBytes();
    return Op.create(path(member), record, ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.EPHEMERAL);
  }
}
