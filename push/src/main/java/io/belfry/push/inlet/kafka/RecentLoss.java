package io.belfry.push.inlet.kafka;

import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Shows a loss as a problem for some minutes, so that the monitor can report it. Thread-safe. */
final class RecentLoss {
  private record Report(String summary, long atNanos) {}

  private static final Logger LOG = LoggerFactory.getLogger(RecentLoss.class);
  private static final long SHOWN_NANOS = Duration.ofMinutes(15).toNanos();

  private final String source;
  private volatile @Nullable Report latest;

  RecentLoss(String source) {
    this.source = source;
  }

  void report(String summary) {
    LOG.warn("The inlet from {} may have missed records: {}", source, summary);
    latest = new Report(summary, System.nanoTime());
  }

  Optional<String> summary() {
    return Optional.ofNullable(latest)
        .filter(report -> System.nanoTime() - report.atNanos() < SHOWN_NANOS)
        .map(Report::summary);
  }
}
