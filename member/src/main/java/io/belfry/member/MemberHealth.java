package io.belfry.member;

import io.belfry.member.format.MemberRecord;
import io.belfry.member.format.Origin;
import io.belfry.member.format.Problem;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A member's progress and its problems. Safe for any thread, and does no I/O. */
public final class MemberHealth {
  private final Origin origin;
  private final @Nullable Duration stallAfter;
  private final LongSupplier nanoTime;
  private final InstantSource wallClock;
  private final Map<String, Problem> problems = new LinkedHashMap<>();
  private volatile long progressNanos;
  private @Nullable Instant stalledSince;

  public MemberHealth(
      Origin origin,
      @Nullable Duration stallAfter,
      LongSupplier nanoTime,
      InstantSource wallClock) {
    this.origin = origin;
    this.stallAfter = stallAfter;
    this.nanoTime = nanoTime;
    this.wallClock = wallClock;
    this.progressNanos = nanoTime.getAsLong();
  }

  public void progress() {
    progressNanos = nanoTime.getAsLong();
  }

  /** Returns false, and keeps the older ones, if there are too many problems for one more. */
  synchronized boolean raise(String key, Problem problem) {
    if (problems.size() >= MemberRecord.MAX_PROBLEMS && !problems.containsKey(key)) {
      return false;
    }
    problems.put(key, problem);
    return true;
  }

  synchronized void solve(String key) {
    problems.remove(key);
  }

  /** Gives equal records for as long as nothing has changed. */
  public synchronized MemberRecord toRecord() {
    Duration idle = Duration.ofNanos(nanoTime.getAsLong() - progressNanos);
    if (stallAfter == null || idle.compareTo(stallAfter) <= 0) {
      stalledSince = null;
    } else if (stalledSince == null) {
      stalledSince = wallClock.instant().minus(idle).truncatedTo(ChronoUnit.MILLIS);
    }
    return new MemberRecord(origin, stallAfter, stalledSince, List.copyOf(problems.values()));
  }
}
