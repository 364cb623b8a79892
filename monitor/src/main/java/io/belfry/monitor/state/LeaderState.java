package io.belfry.monitor.state;

import java.util.Collection;
import java.util.Comparator;

/** Everything that the leader alone writes. Owned by the monitor's thread. */
public record LeaderState(
    Journal journal,
    Table<MemberInstance> roster,
    Table<Incident> incidents,
    Table<GroupFolder> folders,
    Table<ChannelState> channels,
    Table<ClockReading> clock) {

  public static LeaderState of(Collection<? extends Row> stored) {
    var journal = new Journal();
    return new LeaderState(
        journal,
        table(MemberInstance.class, journal, stored, Comparator.comparing(MemberInstance::changed)),
        table(Incident.class, journal, stored, Comparator.comparing(Incident::number)),
        table(GroupFolder.class, journal, stored, Comparator.comparing(GroupFolder::group)),
        table(ChannelState.class, journal, stored, Comparator.comparing(ChannelState::name)),
        table(ClockReading.class, journal, stored, Comparator.comparing(ClockReading::at)));
  }

  private static <T extends Row> Table<T> table(
      Class<T> type, Journal journal, Collection<? extends Row> stored, Comparator<T> order) {
    return new Table<>(
        journal, stored.stream().filter(type::isInstance).map(type::cast).sorted(order).toList());
  }
}
