package io.belfry.monitor.admin;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.belfry.monitor.notice.Acknowledgement;
import io.belfry.monitor.state.Incident;
import io.belfry.monitor.state.MemberRef;
import io.belfry.monitor.state.Silence;
import io.belfry.monitor.state.Told;
import io.belfry.monitor.state.job.Job;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The monitor's part of {@code /v1/status}. Absent fields are left out. What a program wrote is
 * only ever in a field named {@code output}, so that it can be kept from a reader.
 *
 * @param zookeeper {@code connected}; or {@code unreachable}, when the rest is as last read
 * @param now this process's time, so that a reader can tell ages without its own clock
 * @param asOf when the rest was read; absent if it never was
 * @param watchedAt the latest time at which a monitor is known to have been watching
 * @param leader absent if no monitor is running
 * @param note why members over HTTP and jobs wait, while they do
 * @param history the latest resolved incidents, newest first
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Status(
    String zookeeper,
    Instant now,
    @Nullable Instant asOf,
    @Nullable Instant watchedAt,
    @Nullable String leader,
    List<String> monitors,
    @Nullable String note,
    List<GroupView> groups,
    List<JobView> jobs,
    List<AlertView> alerts,
    List<AlertView> history,
    List<SilenceView> silences,
    List<ChannelView> channels) {

  /**
   * One group.
   *
   * @param path absent for a group of only Belfry's own members
   * @param state {@code watched}, {@code waiting} for its path, or {@code unreadable}
   * @param alive how many of its members hold a node that goes when they die
   * @param uncovered whether none of the leader's channels would be alerted to a death in it
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record GroupView(
      String name,
      @Nullable String path,
      String state,
      @Nullable String note,
      int minimum,
      int alive,
      boolean silenced,
      boolean uncovered,
      @Nullable String runbook,
      List<MemberView> members) {}

  /**
   * One member, live or with an unresolved death.
   *
   * @param state {@code up}, {@code down}, {@code flapping}, {@code unreachable}, {@code stalled},
   *     {@code problem}, or {@code persistent} if its node would outlive it
   * @param since when it entered that state
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record MemberView(
      String name, String state, @Nullable String host, Instant since, boolean silenced) {}

  /**
   * One scheduled job. It has either a schedule and a time zone, or an interval.
   *
   * @param state the label of a {@link JobState}
   * @param runningSince the start of its oldest run in progress
   * @param uncovered whether none of the leader's channels would get one of its alerts
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record JobView(
      String name,
      String group,
      String state,
      @Nullable String schedule,
      @Nullable String timeZone,
      @Nullable String every,
      @Nullable RunView lastRun,
      @Nullable Instant runningSince,
      Instant nextDue,
      boolean silenced,
      boolean uncovered,
      @Nullable String runbook) {}

  /** A job's run that has ended. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record RunView(
      @Nullable Instant started,
      Instant ended,
      boolean succeeded,
      @Nullable Integer exitStatus,
      @Nullable String output) {
    static RunView of(Job.Run run) {
      return new RunView(
          run.started(), run.ended(), run.succeeded(), run.exitStatus(), run.output());
    }
  }

  /**
   * One incident.
   *
   * @param resolution {@code recovered}, {@code replaced}, {@code forgotten} or {@code closed}
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record AlertView(
      String id,
      String kind,
      String status,
      @Nullable String group,
      @Nullable String member,
      @Nullable String host,
      Instant since,
      String summary,
      @Nullable String output,
      boolean silenced,
      @Nullable Instant resolvedAt,
      @Nullable String resolution,
      @Nullable Integer exitStatus,
      @Nullable String runbook,
      List<Told> told,
      @Nullable AckView ack) {}

  /** Who has taken an incident, and until when it is not escalated. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record AckView(@Nullable String by, @Nullable String note, Instant at, Instant until) {
    /** For an open incident, the one in force. For a resolved one, the last that it had. */
    public static @Nullable AckView of(Incident incident) {
      Acknowledgement ack = incident.ack();
      return ack == null || (ack.ended() && incident.unresolved())
          ? null
          : new AckView(ack.by(), ack.note(), ack.at(), ack.until());
    }
  }

  /** One silence that is in force, or will be from the time {@code from}. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record SilenceView(
      String group,
      @Nullable String member,
      Instant since,
      Instant until,
      @Nullable String host,
      @Nullable String by,
      @Nullable String note,
      @Nullable Instant from) {
    static SilenceView of(Silence silence) {
      MemberRef ref = silence.ref();
      return new SilenceView(
          ref.group(),
          ref.member(),
          silence.since(),
          silence.until(),
          silence.host(),
          silence.by(),
          silence.note(),
          silence.from());
    }
  }

  /**
   * One of the leader's channels.
   *
   * @param state {@code ok}, {@code failing}, {@code quiet} outside its hours, or {@code limited}
   *     for the rest of the day
   * @param pending how many incidents have an alert waiting for it
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record ChannelView(
      String name,
      String type,
      String state,
      int pending,
      @Nullable Instant lastSuccess,
      @Nullable String lastError,
      @Nullable Instant failingSince) {}
}
