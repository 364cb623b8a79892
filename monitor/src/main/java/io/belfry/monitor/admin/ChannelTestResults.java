package io.belfry.monitor.admin;

import static java.util.Objects.requireNonNullElse;

import io.belfry.monitor.admin.Status.ChannelView;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The latest test of each channel from this process. Safe for several threads. */
final class ChannelTestResults {
  private record Result(Instant at, @Nullable String error) {}

  private final Map<String, Result> latest = new ConcurrentHashMap<>();

  void add(String channel, @Nullable String error, Instant at) {
    latest.put(channel, new Result(at, error));
  }

  /** The leader does not see tests, so a test counts until the leader has a later success. */
  ChannelView applyTo(ChannelView channel) {
    Result test = latest.get(channel.name());
    Instant success = channel.lastSuccess();
    if (test == null || (success != null && success.isAfter(test.at()))) {
      return channel;
    }
    boolean passed = test.error() == null;
    return new ChannelView(
        channel.name(),
        channel.type(),
        passed ? channel.state() : "failing",
        channel.pending(),
        passed ? test.at() : success,
        passed ? channel.lastError() : test.error(),
        passed ? channel.failingSince() : requireNonNullElse(channel.failingSince(), test.at()));
  }
}
