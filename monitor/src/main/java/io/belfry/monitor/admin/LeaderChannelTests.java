package io.belfry.monitor.admin;

import io.belfry.monitor.state.ChannelTest;
import io.belfry.monitor.state.ChannelTest.Outcome;
import io.belfry.monitor.store.ZooKeeperSession;
import io.belfry.monitor.store.format.RecordType;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.zookeeper.KeeperException;

/** Has the leader test channels that this process lacks, and waits for the results. */
final class LeaderChannelTests {
  private static final Duration TAKE_TIMEOUT = Duration.ofSeconds(15);

  /** A send may wait for several time-outs in a row. */
  private static final Duration SEND_TIMEOUT = Duration.ofSeconds(100);

  private static final Duration POLL = Duration.ofMillis(100);

  private LeaderChannelTests() {}

  /** Empty if no leader has answered in time. */
  static Optional<List<Outcome>> ask(ZooKeeperSession session, List<String> channels)
      throws KeeperException, InterruptedException {
    var test = new ChannelTest(UUID.randomUUID().toString(), channels, false, null);
    String path = RecordType.TESTS.path(test.key());
    long began = System.nanoTime();
    try {
      session.createEphemeral(test);
      while (test != null && test.results() == null) {
        if (System.nanoTime() - began > (test.taken() ? SEND_TIMEOUT : TAKE_TIMEOUT).toNanos()) {
          return Optional.empty();
        }
        Thread.sleep(POLL.toMillis());
        test = RecordType.TESTS.parse(session.data(path)).orElse(null);
      }
      return Optional.ofNullable(test).map(ChannelTest::results);
    } finally {
      session.deleteAsync(path);
    }
  }
}
