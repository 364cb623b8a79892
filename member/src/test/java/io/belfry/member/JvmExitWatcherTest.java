package io.belfry.member;

import static org.assertj.core.api.Assertions.assertThat;

import io.belfry.member.format.Farewell;
import io.belfry.testkit.Child;
import io.belfry.testkit.ZooKeeperServer;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.curator.framework.CuratorFramework;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real JVMs that end without calling {@code leave()}. */
@Execution(ExecutionMode.CONCURRENT)
class JvmExitWatcherTest {
  private static ZooKeeperServer zooKeeper;
  private static CuratorFramework client;

  @BeforeAll
  static void start() throws Exception {
    zooKeeper = new ZooKeeperServer();
    client = zooKeeper.client();
  }

  @AfterAll
  static void stop() throws Exception {
    client.close();
    zooKeeper.close();
  }

  @ParameterizedTest
  @CsvSource({
    "waits, TERM, 143",
    "closes-member-in-hook, INT, 130",
    "closes-client-in-hook, TERM, 143"
  })
  void stoppingOnASignalIsClean(String script, String signal, int status) throws Exception {
    try (Child worker = worker(script)) {
      worker.awaitOutput("joined").signal(signal);

      assertThat(worker.exitStatus()).isEqualTo(status);
      assertThat(farewell(script).clean()).isTrue();
    }
  }

  @Test
  void losingTheTerminalIsADeath() throws Exception {
    try (Child worker = worker("hung-up")) {
      worker.awaitOutput("joined").signal("HUP");

      assertThat(worker.exitStatus()).isEqualTo(129);
      assertThat(farewell("hung-up").clean()).isFalse();
    }
  }

  @ParameterizedTest
  @CsvSource({"exits, 7", "returns, 0"})
  void endingWithoutLeaveIsADeath(String script, int status) throws Exception {
    try (Child worker = worker(script)) {
      assertThat(worker.exitStatus()).isEqualTo(status);
      assertThat(farewell(script))
          .extracting(Farewell::clean, Farewell::reason)
          .containsExactly(false, "exited without leave()");
    }
  }

  @Test
  void anExceptionOutOfMainIsADeathThoughOtherThreadsLiveOn() throws Exception {
    try (Child worker = worker("throws")) {
      assertThat(farewell("throws"))
          .extracting(Farewell::clean, Farewell::reason)
          .containsExactly(false, "uncaught java.lang.IllegalStateException");
      worker.awaitOutput("password=hunter2");
      assertThat(worker.alive()).isTrue();
    }
  }

  private static Child worker(String script) {
    // A test run in the background inherits an ignored SIGINT, and would pass that on.
    return Child.start(
        "env",
        "--default-signal",
        Child.JAVA,
        "-XX:TieredStopAtLevel=1",
        "-cp",
        System.getProperty("java.class.path"),
        Worker.class.getName(),
        zooKeeper.hosts(),
        script);
  }

  private static Farewell farewell(String script) throws Exception {
    return new Observer(client, script).awaitFarewell();
  }

  static final class Worker {
    public static void main(String[] args) throws Exception {
      String script = args[1];
      CuratorFramework own = ZooKeeperClients.builder(args[0], Duration.ofSeconds(30)).build();
      own.start();
      Member member = Member.builder(script).curator(own).join();
      member.awaitRegistered(Child.PATIENCE);
      switch (script) {
        case "closes-member-in-hook" ->
            Runtime.getRuntime().addShutdownHook(new Thread(member::close));
        case "closes-client-in-hook" ->
            Runtime.getRuntime().addShutdownHook(new Thread(own::close));
        case "exits" -> System.exit(7);
        case "returns" -> {
          return;
        }
        case "throws" -> {
          Executors.newSingleThreadScheduledExecutor().schedule(() -> {}, 1, TimeUnit.DAYS);
          throw new IllegalStateException("password=hunter2");
        }
        default -> {}
      }
      System.out.println("joined");
      new CountDownLatch(1).await();
    }
  }
}
