package io.belfry.monitor.channel.http;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;

/** How long each alert that this process posted has been firing in Alertmanager. Thread-safe. */
final class FiringAlerts {
  private record Posts(long firstNanos, long lastNanos) {}

  /** By incident, in the order of their last posts. */
  private final Map<String, Posts> posts = new LinkedHashMap<>();

  private final long lifetimeNanos;
  private final LongSupplier nanoClock;

  /**
   * @param lifetime how long an alert fires after a post, and must fire to be passed on
   */
  FiringAlerts(Duration lifetime, LongSupplier nanoClock) {
    this.lifetimeNanos = lifetime.toNanos();
    this.nanoClock = nanoClock;
  }

  synchronized void posted(String incident) {
    long now = nanoClock.getAsLong();
    dropExpired(now);
    Posts before = posts.remove(incident);
    posts.put(incident, new Posts(before == null ? now : before.firstNanos(), now));
  }

  synchronized void forget(String incident) {
    posts.remove(incident);
  }

  /** How much longer the alert must fire, which may be zero. Empty if it is not known to fire. */
  synchronized Optional<Duration> remaining(String incident) {
    long now = nanoClock.getAsLong();
    dropExpired(now);
    return Optional.ofNullable(posts.get(incident))
        .map(known -> Duration.ofNanos(Math.max(0, lifetimeNanos - (now - known.firstNanos()))));
  }

  private void dropExpired(long now) {
    var oldest = posts.values().iterator();
    while (oldest.hasNext() && now - oldest.next().lastNanos() > lifetimeNanos) {
      oldest.remove();
    }
  }
}
