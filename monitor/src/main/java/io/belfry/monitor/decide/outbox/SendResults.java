package io.belfry.monitor.decide.outbox;

import io.belfry.monitor.channel.ChannelFailure;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The state of earlier sends.
 *
 * @param finished a result may be passed again, if storing it may have failed
 * @param busy the names of the channels that are still sending
 */
public record SendResults(List<SendResult> finished, Set<String> busy) {
  /** The outcome of one attempt. With no failure, the channel accepted the notice. */
  public record SendResult(OutgoingNotice outgoing, @Nullable ChannelFailure failure) {
    public boolean delivered() {
      return failure == null || failure.verdict() == ChannelFailure.Verdict.PARTIAL;
    }
  }
}
