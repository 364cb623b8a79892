package io.belfry.monitor.state.table;

import io.belfry.monitor.state.ChannelState;
import io.belfry.monitor.state.ClockReading;
import io.belfry.monitor.state.GroupFolder;
import io.belfry.monitor.state.Incident;
import io.belfry.monitor.state.MemberInstance;
import io.belfry.monitor.state.Row;
import io.belfry.monitor.state.history.HistoryEntry;
import io.belfry.monitor.state.history.HistoryStamp;
import io.belfry.monitor.state.job.Job;
import io.belfry.monitor.state.lease.KnownReceiver;
import io.belfry.monitor.state.lease.Poll;
import java.util.Collection;
import java.util.Comparator;

/** Everything that the leader alone writes. Owned by the monitor's thread. */
public record LeaderState(
    Journal journal,
    Table<MemberInstance> roster,
    Table<Incident> incidents,
    Table<GroupFolder> folders,
    Table<ChannelState> channels,
    Table<ClockReading> clock,
    Table<Job> jobs,
    Table<Poll> polls,
    Table<KnownReceiver> receivers,
    Table<HistoryEntry> history,
    Table<HistoryStamp> historyStamp) {

  public static LeaderState of(Collection<? extends Row> stored) {
    var journal = new Journal();
    return new LeaderState(
        journal,
        table(MemberInstance.class, journal, stored, Comparator.comparing(MemberInstance::changed)),
        table(Incident.class, journal, stored, Comparator.comparing(Incident::number)),
        table(GroupFolder.class, journal, stored, Comparator.comparing(GroupFolder::group)),
        table(ChannelState.class, journal, stored, Comparator.comparing(ChannelState::name)),
        table(ClockReading.class, journal, stored, Comparator.comparing(ClockReading::at)),
        table(Job.class, journal, stored, Comparator.comparing(Job::name)),
        table(Poll.class, journal, stored, Comparator.comparing(Poll::id)),
        table(KnownReceiver.class, journal, stored, Comparator.comparing(KnownReceiver::name)),
        table(HistoryEntry.class, journal, stored, Comparator.comparing(HistoryEntry::at)),
        table(HistoryStamp.class, journal, stored, Comparator.comparing(HistoryStamp::version)));
  }

  private static <T extends Row> Table<T> table(
      Class<T> type, Journal journal, Collection<? extends Row> stored, Comparator<T> order) {
    return new Table<>(
        journal, stored.stream().filter(type::isInstance).map(type::cast).sorted(order).toList());
  }
}
