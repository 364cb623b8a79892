package io.belfry.monitor.channel;

import io.belfry.monitor.notice.Notice;
import java.time.Duration;
import java.util.Optional;

/** One way to reach on-call. Safe to call from several threads; it never retries by itself. */
public interface Channel {

  /**
   * Blocks, for a bounded time, until the provider has taken the whole notice.
   *
   * @throws ChannelFailure if it has not, or may not have. An interrupt ends an HTTP request that
   *     way at once; SMTP goes on until it is done or times out
   */
  void send(Notice notice) throws ChannelFailure;

  /**
   * Present when the provider forgets an alert that is not repeated. The monitor then sends all the
   * open alerts that it has delivered here again this often, as reminders, outside any rate limit.
   */
  default Optional<Duration> refreshEvery() {
    return Optional.empty();
  }

  /** Whether it is mail or chat, whose readers get a link to acknowledge and hear who did. */
  default boolean takesAcks() {
    return false;
  }

  /** Tries the provider as far as is possible without disturbing anybody. */
  default void check() throws ChannelFailure {}
}
