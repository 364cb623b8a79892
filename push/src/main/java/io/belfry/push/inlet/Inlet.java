package io.belfry.push.inlet;

import io.belfry.push.log.MessageLog.Entry;
import io.belfry.push.message.BadMessageException;
import io.belfry.push.message.Publisher;
import io.belfry.push.support.RetryLoop;
import io.belfry.push.support.SetupException;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves a source's entries to the log, on a thread of its own. It has one append under way at a
 * time and acknowledges only afterwards, so a failure can repeat entries but not lose them.
 */
public final class Inlet implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Inlet.class);
  private static final long WARNING_INTERVAL_NANOS = Duration.ofMinutes(1).toNanos();

  private final InletSource source;
  private final Publisher publisher;
  private final Counter accepted;
  private final Counter rejected;
  private final RetryLoop loop;
  private long warnAt = System.nanoTime();

  public Inlet(InletSource source, Publisher publisher, MeterRegistry meters) {
    this.source = source;
    this.publisher = publisher;
    accepted =
        Counter.builder("belfry.inlet.accepted")
            .description("Entries that an inlet moved to the log")
            .tags("inlet", source.name())
            .register(meters);
    rejected =
        Counter.builder("belfry.inlet.rejected")
            .description("Entries that an inlet rejected")
            .tags("inlet", source.name())
            .register(meters);
    loop = new RetryLoop("inlet " + source.name(), Duration.ZERO, this::moveBatch, source::close);
  }

  /** Blocks until the source knows where to begin, so nothing that comes afterwards is skipped. */
  public void start() throws InterruptedException {
    try {
      source.open();
    } catch (InterruptedException e) {
      throw e;
    } catch (Exception retriedByTheLoop) {
      source.close();
    }
    loop.start();
  }

  public String name() {
    return source.name();
  }

  /** Why the inlet is stopped, if it is. This and the next two texts hold no secret. */
  public Optional<String> failure() {
    return loop.failure().map(this::explain);
  }

  /** A problem that does not stop the inlet. */
  public Optional<String> warning() {
    return source.warning();
  }

  /** How entries were lost recently, before they were read. */
  public Optional<String> loss() {
    return source.loss();
  }

  @Override
  public void close() {
    loop.close();
  }

  private void moveBatch() throws Exception {
    List<InletEntry> taken = source.take();
    List<Entry> records = new ArrayList<>();
    List<Rejection> rejections = new ArrayList<>();
    int count = 0;
    // A small entry with many recipients can be large in the log.
    for (long bytes = 0; count < taken.size() && bytes < InletSource.BATCH_BYTES; count++) {
      InletEntry entry = taken.get(count);
      try {
        List<Entry> converted = entry.toRecords(publisher);
        records.addAll(converted);
        bytes += Entry.bytes(converted);
      } catch (BadMessageException bad) {
        Rejection rejection = entry.reject(String.valueOf(bad.getMessage()));
        rejections.add(rejection);
        bytes += rejection.json().length;
      }
    }
    if (count > 0) {
      append(records);
      // Counted first: an acknowledgement that fails may have taken effect, so no repeat follows.
      accepted.increment(count - rejections.size());
      rejected.increment(rejections.size());
      rejections.forEach(this::warn);
      source.acknowledge(count, rejections);
    }
  }

  private void append(List<Entry> records) throws InterruptedException {
    try {
      publisher.append(records).get();
    } catch (ExecutionException e) {
      throw new SetupException("the log does not take its messages", e);
    }
  }

  private String explain(Throwable failure) {
    return failure instanceof SetupException own
        ? String.valueOf(own.getMessage())
        : source.explain(failure).orElse("the process's own log says why");
  }

  private void warn(Rejection rejection) {
    if (System.nanoTime() - warnAt >= 0) {
      warnAt = System.nanoTime() + WARNING_INTERVAL_NANOS;
      LOG.warn("Set an entry of {} aside: {}", rejection.source(), rejection.reason());
    }
  }
}
