package io.belfry.push.gateway;

import io.belfry.push.gateway.settings.GatewayLimits;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Who is connected and what has been sent, across all event loops. Thread-safe. */
final class Census {
  private final GatewayLimits limits;
  private final Consumer<String> presenceChanged;
  private final Map<String, Integer> users = new ConcurrentHashMap<>();
  private final AtomicInteger sockets = new AtomicInteger();
  private final LongAdder welcomed = new LongAdder();
  private final LongAdder sent = new LongAdder();
  private final Counter gaps;
  private final Map<Bye, Counter> byes = new EnumMap<>(Bye.class);
  private final AtomicInteger connections = new AtomicInteger();
  private volatile boolean draining;

  Census(GatewayLimits limits, Consumer<String> presenceChanged, MeterRegistry meters) {
    this.limits = limits;
    this.presenceChanged = presenceChanged;
    Gauge.builder("belfry.gateway.connections", connections, AtomicInteger::get).register(meters);
    FunctionCounter.builder("belfry.gateway.welcomed", welcomed, LongAdder::sum).register(meters);
    FunctionCounter.builder("belfry.gateway.sent", sent, LongAdder::sum).register(meters);
    gaps = meters.counter("belfry.gateway.gaps");
    for (Bye bye : Bye.values()) {
      byes.put(bye, meters.counter("belfry.gateway.byes", "reason", bye.reason()));
    }
  }

  /** Counts a connection in, or returns why not. */
  @Nullable Bye admit(String user) {
    int count;
    synchronized (this) {
      count = users.getOrDefault(user, 0);
      if (draining) {
        return Bye.DRAINING;
      } else if (connections.get() >= limits.connections()) {
        return Bye.FULL;
      } else if (count >= limits.connectionsPerUser()) {
        return Bye.TOO_MANY_CONNECTIONS;
      }
      users.put(user, count + 1);
      connections.incrementAndGet();
    }
    welcomed.increment();
    if (count == 0) {
      presenceChanged.accept(user);
    }
    return null;
  }

  void release(String user) {
    boolean last;
    synchronized (this) {
      last = users.computeIfPresent(user, (u, count) -> count == 1 ? null : count - 1) == null;
      if (connections.decrementAndGet() == 0) {
        notifyAll();
      }
    }
    if (last) {
      presenceChanged.accept(user);
    }
  }

  /** Nobody is admitted after this returns. */
  synchronized void startDraining() {
    draining = true;
  }

  synchronized void awaitEmpty(long millis) throws InterruptedException {
    long deadline = Hub.monotonicMillis() + millis;
    for (long left = millis; left > 0 && connections() > 0; ) {
      wait(left);
      left = deadline - Hub.monotonicMillis();
    }
  }

  boolean draining() {
    return draining;
  }

  Set<String> users() {
    return Collections.unmodifiableSet(users.keySet());
  }

  int connections() {
    return connections.get();
  }

  int sockets() {
    return sockets.get();
  }

  long welcomed() {
    return welcomed.sum();
  }

  long sent() {
    return sent.sum();
  }

  void socketOpened() {
    sockets.incrementAndGet();
  }

  void socketClosed() {
    sockets.decrementAndGet();
  }

  void countSent(int messages) {
    sent.add(messages);
  }

  void countGap() {
    gaps.increment();
  }

  void countBye(Bye bye) {
    Objects.requireNonNull(byes.get(bye)).increment();
  }
}
