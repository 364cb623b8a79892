package io.belfry.monitor;

import static org.awaitility.Awaitility.await;

import io.belfry.database.Database;
import io.belfry.database.SqliteFile;
import io.belfry.member.Member;
import io.belfry.member.ZooKeeperClients;
import io.belfry.monitor.admin.AdminService;
import io.belfry.monitor.admin.Status;
import io.belfry.monitor.channel.NamedChannel;
import io.belfry.monitor.channel.Route;
import io.belfry.monitor.channel.http.Endpoint;
import io.belfry.monitor.channel.http.WebhookChannel;
import io.belfry.monitor.decide.GroupRule;
import io.belfry.monitor.decide.Policy;
import io.belfry.monitor.decide.Tuning;
import io.belfry.monitor.history.HistoryStore;
import io.belfry.monitor.notice.Language;
import io.belfry.monitor.state.MemberRef;
import io.belfry.monitor.state.Silence;
import io.belfry.monitor.state.lease.ReceiverNode;
import io.belfry.testkit.Child;
import io.belfry.testkit.Receiver;
import io.belfry.testkit.Relay;
import io.belfry.testkit.Repository;
import io.belfry.testkit.ZooKeeperServer;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.CreateMode;
import org.jspecify.annotations.Nullable;

/** A real ZooKeeper, a webhook receiver, and monitors in this JVM that watch {@code /ispider}. */
final class MonitorFixture implements AutoCloseable {
  /** Long enough that a busy machine loses no session by accident. */
  static final Duration SESSION = Duration.ofSeconds(5);

  /** One for all tests, since opening it is slow and none of them reads it. */
  private static final HistoryStore HISTORY =
      new HistoryStore(
          new Database(
              new SqliteFile(Repository.root().resolve("monitor/target/fixture/belfry.db"))),
          Duration.ofDays(1));

  final ZooKeeperServer zookeeper = new ZooKeeperServer();
  final Receiver hook = new Receiver();
  final CuratorFramework plain = zookeeper.client();
  final List<GroupRule> groups =
      new ArrayList<>(
          List.of(new GroupRule("spiders", "/ispider", 0, Duration.ZERO, true, true, false)));
  final List<NamedChannel> channels = new ArrayList<>(List.of(webhook("hook", hook)));
  Duration zooKeeperAfter = Duration.ofMinutes(5);
  int membersPerGroup = 10_000;
  boolean embedded;
  @Nullable Path markerFile;
  @Nullable Heartbeat heartbeat;

  private final Deque<AutoCloseable> opened = new ArrayDeque<>(List.of(plain, hook, zookeeper));
  private AdminService admin = keep(new AdminService(plain, Language.EN));
  private int canaries;

  MonitorFixture() throws Exception {}

  static NamedChannel webhook(String name, Receiver receiver) {
    var endpoint = new Endpoint(URI.create(receiver.url()), Duration.ofSeconds(60));
    return new NamedChannel(name, "webhook", Route.EVERYTHING, new WebhookChannel(endpoint));
  }

  <T extends AutoCloseable> T keep(T thing) {
    opened.push(thing);
    return thing;
  }

  Relay relay() {
    return keep(new Relay(zookeeper.port()));
  }

  Monitor monitor(String name) throws InterruptedException {
    return monitor(name, zookeeper.hosts());
  }

  /** Returns once it watches or stands by. */
  Monitor monitor(String name, String hosts) throws InterruptedException {
    Monitor monitor = startMonitor(name, hosts);
    until(() -> monitor.trouble().isEmpty());
    return monitor;
  }

  Monitor startMonitor(String name, String hosts) throws InterruptedException {
    CuratorFramework client = keep(ZooKeeperClients.builder(hosts, SESSION).build());
    client.start();
    client.blockUntilConnected();
    return keep(Monitor.start(client, settings(name), new SimpleMeterRegistry()));
  }

  /** From this fixture's fields as they are now. */
  MonitorSettings settings(String name) {
    Tuning usual = Tuning.DEFAULT;
    var tuning =
        new Tuning(
            3,
            Duration.ZERO,
            usual.remindEvery(),
            3,
            usual.flapWindow(),
            zooKeeperAfter,
            usual.channelAfter(),
            membersPerGroup,
            usual.openAlerts());
    var policy =
        new Policy(
            List.copyOf(groups),
            List.of(),
            List.copyOf(channels),
            tuning,
            Language.EN,
            null,
            ZoneOffset.UTC);
    return new MonitorSettings(
        name, policy, embedded, markerFile, heartbeat, key -> ReceiverNode.NEVER, HISTORY);
  }

  /** Goes on with another ZooKeeper's state, through this client. */
  void useAdminOn(CuratorFramework client) {
    admin = keep(new AdminService(client, Language.EN));
  }

  AdminService admin() {
    return admin;
  }

  Status status() throws InterruptedException {
    return admin.status(List.of());
  }

  void create(String path) throws Exception {
    plain
        .create()
        .creatingParentsIfNeeded()
        .withMode(CreateMode.EPHEMERAL)
        .forPath(path, new byte[0]);
  }

  void delete(String path) throws Exception {
    plain.delete().forPath(path);
  }

  /** Creates the nodes under {@code /ispider} and waits until they are on the roster. */
  void spiders(String... names) throws Exception {
    for (String name : names) {
      create("/ispider/" + name);
    }
    for (String name : names) {
      awaitMember("up spiders/" + name);
    }
  }

  Member.Builder member(String name, String hosts) {
    return Member.builder("jobs")
        .name(name)
        .zookeeper(hosts)
        .sessionTimeout(SESSION)
        .watchJvm(false);
  }

  /** Each member in the form "up spiders/a". */
  List<String> members() throws InterruptedException {
    return status().groups().stream()
        .flatMap(g -> g.members().stream().map(m -> m.state() + " " + g.name() + "/" + m.name()))
        .toList();
  }

  void awaitMember(String line) {
    until(() -> members().contains(line));
  }

  /** Waits until the deliveries so far are recorded. */
  void awaitQuiet() {
    until(() -> status().channels().stream().allMatch(channel -> channel.pending() == 0));
  }

  /**
   * All alerts that the webhook got. To show that no more is on its way, it first has a member
   * crash and waits for that alert, which it leaves out.
   */
  List<String> allAlerts(CuratorFramework client) {
    String name = "c" + canaries++;
    Member canary = Member.builder("canaries").name(name).curator(client).watchJvm(false).join();
    awaitMember("up canaries/" + name);
    canary.exit(1);
    hook.awaitAlert("firing member-down canaries/" + name);
    return hook.story().stream().filter(line -> !line.contains("canaries")).toList();
  }

  List<String> allAlerts() {
    return allAlerts(plain);
  }

  static void until(Callable<Boolean> condition) {
    await().atMost(Child.PATIENCE).until(condition);
  }

  @Override
  public void close() throws Exception {
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }

  void silence(MemberRef ref, Duration length) throws Exception {
    Instant now = Instant.now();
    admin().silences().set(new Silence(UUID.randomUUID().toString(), ref, now, now.plus(length)));
  }
}
