package io.belfry.push.dispatch;

import io.belfry.push.dispatch.GatewayStatus.State;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The state of one gateway, derived from its probes. Times are monotonic milliseconds.
 *
 * <p>A failure needs several missed probes in a row as well as elapsed time. With time alone, a
 * pause of the dispatcher itself would fail every gateway.
 */
final class GatewayHealth {
  private static final int REFUSALS_TO_FAIL = 2;
  private static final int MISSES_TO_FAIL = 3;
  private static final long MISS_MILLIS_TO_FAIL = 4000;

  private ProbeResult.@Nullable Answer answer;
  private int misses;
  private int refusals;
  private long firstMissAt;
  private @Nullable String failure;

  void onProbeResult(ProbeResult probe, long now) {
    if (probe instanceof ProbeResult.Answer latest) {
      answer = latest;
      misses = 0;
      refusals = 0;
      failure = null;
      return;
    }
    if (misses++ == 0) {
      firstMissAt = now;
    }
    refusals = probe instanceof ProbeResult.Refused ? refusals + 1 : 0;
    if (failure != null) {
      return;
    }
    if (refusals >= REFUSALS_TO_FAIL) {
      failure = "refuses connections";
    } else if (probe instanceof ProbeResult.NoAnswer noAnswer
        && misses >= MISSES_TO_FAIL
        && now - firstMissAt >= MISS_MILLIS_TO_FAIL) {
      failure = "does not answer (" + noAnswer.reason() + ")";
    }
  }

  State state() {
    if (failure != null || refusals > 0) {
      return State.UNREACHABLE;
    }
    if (answer == null || misses > 0) {
      return State.SLOW;
    }
    return answer.ready() ? State.READY : State.NOT_READY;
  }

  /** The last answer, however old. */
  Optional<ProbeResult.Answer> answer() {
    return Optional.ofNullable(answer);
  }

  boolean failed() {
    return failure != null;
  }

  /** Empty after a drain, in which the gateway answered "not ready", then closed its port. */
  Optional<String> reportableFailure() {
    boolean drained = refusals > 0 && answer != null && !answer.ready();
    return drained ? Optional.empty() : Optional.ofNullable(failure);
  }
}
