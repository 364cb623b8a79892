package io.belfry.monitor.state.job;

import io.belfry.monitor.state.HashedKeys;
import io.belfry.monitor.state.MemberRef;
import io.belfry.monitor.state.Row;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A scheduled job of the leader's configuration, and how its runs stand. Its alerts are incidents
 * of the member {@code group/name}.
 *
 * @param since when the leader first had this job
 * @param due the next time for which no run has reported
 * @param running the runs that have started and not ended, oldest first
 * @param last the run that ended last
 * @param uncovered whether none of the leader's channels would be alerted to its failure
 * @param runbook its own or its group's, by the leader's configuration
 */
public record Job(
    String name,
    String group,
    Timing timing,
    Instant since,
    Instant due,
    List<Start> running,
    @Nullable Run last,
    @Nullable Instant lastSuccess,
    boolean uncovered,
    @Nullable String runbook)
    implements Row {

  /** When it should run: by a cron expression in a time zone, or at an interval. */
  public record Timing(
      @Nullable String schedule, @Nullable String timeZone, @Nullable Duration every) {}

  /**
   * A run in progress.
   *
   * @param rid pairs it with its end, if the job gives one
   * @param deadline absent once it has been reported as overdue
   */
  public record Start(@Nullable String rid, Instant at, @Nullable Instant deadline) {}

  /** A run that has ended. */
  public record Run(
      @Nullable String rid,
      @Nullable Instant started,
      Instant ended,
      boolean succeeded,
      @Nullable Integer exitStatus,
      @Nullable String output) {}

  public Job {
    Stream.of(name, group, timing, since, due).forEach(Objects::requireNonNull);
    running = List.copyOf(running);
  }

  /** The same in any letter case. */
  public static String key(String name) {
    return HashedKeys.of(name.toLowerCase(Locale.ROOT));
  }

  @Override
  public String key() {
    return key(name);
  }

  public MemberRef ref() {
    return new MemberRef(group, name);
  }

  public Job withDue(Instant due) {
    return new Job(name, group, timing, since, due, running, last, lastSuccess, uncovered, runbook);
  }

  public Job withRunning(List<Start> running) {
    return new Job(name, group, timing, since, due, running, last, lastSuccess, uncovered, runbook);
  }

  public Job withLast(Run last) {
    return new Job(
        name,
        group,
        timing,
        since,
        due,
        running,
        last,
        last.succeeded() ? last.ended() : lastSuccess,
        uncovered,
        runbook);
  }
}
