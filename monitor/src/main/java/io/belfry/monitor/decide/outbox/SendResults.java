package io.belfry.monitor.decide.outbox;

import io.belfry.monitor.channel.ChannelFailure;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What became of earlier dispatches.
 *
 * @param receipts the same one may be handed in again, if storing it may have failed
 * @param busy the names of the channels that are still sending
 */
public record SendResults(List<Receipt> receipts, Set<String> busy) {
  /** The end of one attempt; with no failure, the channel took the notice. */
  public record Receipt(OutgoingNotice dispatch, @Nullable ChannelFailure failure) {
    public boolean delivered() {
      return failure == null || failure.verdict() == ChannelFailure.Verdict.PARTIAL;
    }
  }
}
