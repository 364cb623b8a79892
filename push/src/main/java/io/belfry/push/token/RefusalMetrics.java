package io.belfry.push.token;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts refused tokens, and logs each reason at most once a minute. Thread-safe. */
final class RefusalMetrics {
  private static final Logger LOG = LoggerFactory.getLogger(RefusalMetrics.class);

  /** Anybody can send a bad token, and must not be able to fill the log. */
  private static final long LOG_EVERY_NANOS = Duration.ofMinutes(1).toNanos();

  private record Count(LongAdder total, AtomicLong nextLogNanos) {}

  private final Map<Refusal, Count> counts = new EnumMap<>(Refusal.class);
  private final LongSupplier nanoClock;

  RefusalMetrics(LongSupplier nanoClock) {
    this.nanoClock = nanoClock;
    for (Refusal refusal : Refusal.values()) {
      counts.put(refusal, new Count(new LongAdder(), new AtomicLong(nanoClock.getAsLong())));
    }
  }

  void bindTo(MeterRegistry meters) {
    counts.forEach(
        (refusal, count) ->
            FunctionCounter.builder("belfry.tokens.refused", count.total(), LongAdder::sum)
                .description("Client tokens that were refused")
                .tag("reason", refusal.label())
                .register(meters));
  }

  void add(TokenException refused) {
    Count count = Objects.requireNonNull(counts.get(refused.refusal()));
    count.total().increment();
    long now = nanoClock.getAsLong();
    long due = count.nextLogNanos().get();
    if (now - due >= 0 && count.nextLogNanos().compareAndSet(due, now + LOG_EVERY_NANOS)) {
      LOG.warn(
          "Refused a client's token: {} ({} so far for the reason {})",
          refused.getMessage(),
          count.total().sum(),
          refused.refusal().label());
    }
  }
}
