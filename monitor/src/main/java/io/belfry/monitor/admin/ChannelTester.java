package io.belfry.monitor.admin;

import io.belfry.monitor.channel.ChannelFailure;
import io.belfry.monitor.channel.NamedChannel;
import io.belfry.monitor.decide.Policy;
import io.belfry.monitor.notice.Notice;
import io.belfry.monitor.state.ChannelTest;
import io.belfry.monitor.state.ChannelTest.Outcome;
import io.belfry.monitor.store.ZooKeeperSession;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.apache.zookeeper.KeeperException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends test notices, bypassing alert routes, pacing and the outbox. */
public final class ChannelTester {
  private static final Logger LOG = LoggerFactory.getLogger(ChannelTester.class);

  private ChannelTester() {}

  /** Returns at once. Each channel has its own thread, so that a stuck one delays no other. */
  public static CompletableFuture<List<Outcome>> send(Policy policy, List<String> names) {
    Notice notice =
        Notice.test(
            UUID.randomUUID().toString(),
            Instant.now(),
            policy.language(),
            policy.consoleUrl(),
            policy.zone());
    List<CompletableFuture<Outcome>> sends =
        policy.channels().stream()
            .filter(channel -> names.contains(channel.name()))
            .map(
                channel ->
                    CompletableFuture.supplyAsync(
                        () -> send(channel, notice), ChannelTester::onNewThread))
            .toList();
    return CompletableFuture.allOf(sends.toArray(CompletableFuture[]::new))
        .thenApply(done -> sends.stream().map(CompletableFuture::join).toList());
  }

  private static Outcome send(NamedChannel channel, Notice notice) {
    try {
      channel.send(notice);
      return new Outcome(channel.name(), true, null);
    } catch (ChannelFailure failure) {
      return new Outcome(channel.name(), false, failure.reason());
    }
  }

  /** The leader's part: starts the tests that other processes have asked for. */
  public static void startAsked(ZooKeeperSession session, List<ChannelTest> tests, Policy policy)
      throws KeeperException, InterruptedException {
    for (ChannelTest test : tests) {
      if (test.taken()) {
        continue;
      }
      try {
        session.replace(new ChannelTest(test.key(), test.channels(), true, null));
      } catch (KeeperException.NoNodeException withdrawn) {
        continue;
      }
      // The next cycle's cache must have seen that it is taken.
      session.sync();
      onNewThread(() -> answer(session, test, policy));
    }
  }

  private static void answer(ZooKeeperSession session, ChannelTest test, Policy policy) {
    List<Outcome> results = send(policy, test.channels()).join();
    try {
      session.replace(new ChannelTest(test.key(), test.channels(), true, results));
    } catch (KeeperException e) {
      LOG.warn("The result of a test did not reach the process that asked for it: {}", e.code());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static void onNewThread(Runnable task) {
    var thread = new Thread(task, "belfry-test-alert");
    thread.setDaemon(true);
    thread.start();
  }
}
