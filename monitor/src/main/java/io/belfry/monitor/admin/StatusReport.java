package io.belfry.monitor.admin;

import static io.belfry.monitor.notice.AlertKind.MEMBER_FLAPPING;
import static java.util.Objects.requireNonNull;

import io.belfry.monitor.admin.Status.AlertView;
import io.belfry.monitor.admin.Status.ChannelView;
import io.belfry.monitor.admin.Status.GroupView;
import io.belfry.monitor.admin.Status.JobView;
import io.belfry.monitor.admin.Status.MemberView;
import io.belfry.monitor.admin.Status.RunView;
import io.belfry.monitor.notice.Alert;
import io.belfry.monitor.notice.Language;
import io.belfry.monitor.notice.Resolution;
import io.belfry.monitor.notice.Wording;
import io.belfry.monitor.state.ActiveSilences;
import io.belfry.monitor.state.Candidate;
import io.belfry.monitor.state.ChannelState;
import io.belfry.monitor.state.GroupFolder;
import io.belfry.monitor.state.Incident;
import io.belfry.monitor.state.MemberInstance;
import io.belfry.monitor.state.MemberNode;
import io.belfry.monitor.state.MemberRef;
import io.belfry.monitor.state.Row;
import io.belfry.monitor.state.Silence;
import io.belfry.monitor.state.Told;
import io.belfry.monitor.state.job.Job;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns stored records into the {@link Status} that people read. */
final class StatusReport {
  private static final int HISTORY = 200;

  private final StateSnapshot stored;
  private final ChannelTestResults tests;
  private final Language language;
  private final List<ChannelState> channels;
  private final Instant now;
  private final ActiveSilences silences;
  private final Map<MemberRef, List<Incident>> unresolved;
  private final Map<String, List<MemberInstance>> liveByGroup;
  private final Map<String, List<GroupFolder>> foldersByGroup;
  private final Map<String, List<Incident>> deadByGroup;
  private final Map<MemberRef, List<Job>> jobs;

  StatusReport(StateSnapshot stored, ChannelTestResults tests, Language language, Instant now) {
    this.stored = stored;
    this.tests = tests;
    this.language = language;
    this.now = now;
    channels = stored.all(ChannelState.class);
    silences = new ActiveSilences(stored.all(Silence.class), now);
    liveByGroup = index(MemberInstance.class, MemberInstance::live, MemberInstance::group);
    foldersByGroup = index(GroupFolder.class, GroupFolder::holdsGroup, GroupFolder::group);
    deadByGroup = index(Incident.class, Incident::openDeath, death -> death.ref().group());
    jobs = index(Job.class, job -> true, Job::ref);
    unresolved = index(Incident.class, Incident::unresolved, Incident::ref);
  }

  private <K, T extends Row> Map<K, List<T>> index(
      Class<T> type, Predicate<T> filter, Function<T, K> key) {
    return stored.all(type).stream().filter(filter).collect(Collectors.groupingBy(key));
  }

  Status status(boolean connected, List<Incident> unstored) {
    List<Incident> incidents =
        Stream.concat(unstored.stream(), stored.all(Incident.class).stream()).toList();
    return new Status(
        connected ? "connected" : "unreachable",
        now,
        stored.at(),
        stored.watchedAt(),
        stored.monitors().stream().findFirst().orElse(null),
        stored.monitors(),
        upgradeNote(),
        groups(),
        stored.all(Job.class).stream()
            .sorted(Comparator.comparing(Job::group).thenComparing(Job::name))
            .map(this::job)
            .toList(),
        incidents.stream()
            .filter(incident -> incident.phase() == Incident.Phase.OPEN)
            .sorted(Comparator.comparing(Incident::number))
            .map(this::alert)
            .toList(),
        incidents.stream()
            .filter(incident -> incident.alert().resolved())
            .sorted(Comparator.comparing(StatusReport::resolvedAt).reversed())
            .limit(HISTORY)
            .map(this::alert)
            .toList(),
        SilenceService.views(stored, now),
        channels.stream()
            .sorted(Comparator.comparing(ChannelState::name))
            .map(this::channel)
            .map(tests::applyTo)
            .toList());
  }

  private static Instant resolvedAt(Incident incident) {
    return requireNonNull(incident.alert().resolution()).at();
  }

  private @Nullable String upgradeNote() {
    List<String> outdated = Candidate.outdated(stored.all(Candidate.class));
    return outdated.isEmpty()
        ? null
        : "Members over HTTP, acknowledgements and silences with *, host or from must wait, and jobs are not watched, while a monitor of an older release runs: it would drop them if it led. Upgrade %s."
            .formatted(String.join(", ", outdated));
  }

  private List<GroupView> groups() {
    return Stream.of(foldersByGroup, liveByGroup, deadByGroup)
        .flatMap(byGroup -> byGroup.keySet().stream())
        .distinct()
        .sorted()
        .map(this::group)
        .toList();
  }

  private GroupView group(String name) {
    List<GroupFolder> folders = foldersByGroup.getOrDefault(name, List.of());
    List<MemberInstance> live = liveByGroup.getOrDefault(name, List.of());
    List<Incident> dead = deadByGroup.getOrDefault(name, List.of());
    GroupFolder foreign = folders.stream().filter(GroupFolder::foreign).findAny().orElse(null);
    GroupFolder unreadable =
        folders.stream().filter(GroupFolder::unreadable).findAny().orElse(null);
    String state = "watched";
    String note = null;
    if (unreadable != null) {
      state = "unreadable";
      note = unreadable.note();
    } else if (foreign != null && foreign.access() == GroupFolder.Access.MISSING) {
      state = "waiting";
      note = "waiting for " + foreign.pattern() + " to exist in ZooKeeper";
    } else if (alive(live) < live.size()) {
      note = "persistent nodes stay when their process dies, so they are not counted as alive";
    }
    return new GroupView(
        name,
        foreign == null ? null : foreign.pattern(),
        state,
        note,
        folders.stream().mapToInt(GroupFolder::minimum).max().orElse(0),
        alive(live),
        silences.cover(new MemberRef(name, null), null),
        channels.isEmpty() || folders.stream().anyMatch(GroupFolder::uncovered),
        runbook(name),
        Stream.concat(live.stream().map(this::member), dead.stream().map(this::member))
            .sorted(Comparator.comparing(MemberView::name))
            .toList());
  }

  private static int alive(List<MemberInstance> live) {
    return (int) live.stream().filter(MemberInstance::alive).count();
  }

  private MemberView member(MemberInstance instance) {
    MemberNode node = instance.latest();
    MemberState state = MemberState.of(instance, unresolved);
    boolean isSilenced = silences.cover(instance.ref(), node.host());
    return new MemberView(node.name(), state.label(), node.host(), state.since(), isSilenced);
  }

  private MemberView member(Incident death) {
    Alert alert = death.alert();
    return new MemberView(
        String.valueOf(alert.member()),
        "down",
        alert.facts().host(),
        death.kind() == MEMBER_FLAPPING ? death.changed() : alert.since(),
        silences.cover(death));
  }

  private JobView job(Job job) {
    Job.Timing timing = job.timing();
    return new JobView(
        job.name(),
        job.group(),
        JobState.of(job, unresolved.getOrDefault(job.ref(), List.of()), now).label(),
        timing.schedule(),
        timing.timeZone(),
        timing.every() == null ? null : interval(timing.every()),
        job.last() == null ? null : RunView.of(job.last()),
        job.running().isEmpty() ? null : job.running().get(0).at(),
        job.due(),
        silences.cover(job.ref(), null),
        job.uncovered(),
        job.runbook());
  }

  /** As the configuration would have it, such as {@code 1d12h}. */
  private static String interval(Duration every) {
    long days = every.toDays();
    Duration rest = every.minusDays(days);
    return (days == 0 ? "" : days + "d")
        + (rest.isZero() ? "" : rest.toString().replace("PT", "").toLowerCase(Locale.ROOT));
  }

  private AlertView alert(Incident incident) {
    Alert alert = incident.alert();
    Resolution resolution = alert.resolution();
    int size = alive(liveByGroup.getOrDefault(incident.ref().group(), List.of()));
    return new AlertView(
        alert.id(),
        alert.kind().label(),
        alert.status(),
        alert.group(),
        alert.member(),
        alert.facts().host(),
        alert.since(),
        Wording.summary(incident.alertWithSize(resolution == null ? size : null), language),
        alert.facts().output(),
        resolution == null && silences.cover(incident),
        resolution == null ? null : resolution.at(),
        resolution == null ? null : resolution.cause().name().toLowerCase(Locale.ROOT),
        alert.facts().exitStatus(),
        runbook(incident),
        Told.of(incident),
        Status.AckView.of(incident));
  }

  private @Nullable String runbook(Incident incident) {
    List<Job> job = incident.kind().aboutJob() ? jobs.get(incident.ref()) : null;
    return job == null ? runbook(incident.ref().group()) : job.get(0).runbook();
  }

  private @Nullable String runbook(String group) {
    List<GroupFolder> folders = foldersByGroup.get(group);
    return folders == null ? null : folders.get(0).runbook();
  }

  private ChannelView channel(ChannelState channel) {
    ChannelState.Failure failure = channel.failure();
    return new ChannelView(
        channel.name(),
        channel.type(),
        failure != null
            ? "failing"
            : channel.quiet() ? "quiet" : channel.limited(now) ? "limited" : "ok",
        channel.pending(),
        channel.usage() == null ? null : channel.usage().last(),
        failure == null ? null : failure.reason(),
        failure == null ? null : failure.since());
  }
}
