package io.belfry.monitor.decide.engine;

import io.belfry.monitor.channel.Channel;
import io.belfry.monitor.channel.ChannelFailure;
import io.belfry.monitor.channel.NamedChannel;
import io.belfry.monitor.channel.Route;
import io.belfry.monitor.notice.Alert;
import io.belfry.monitor.notice.Notice;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A channel that records its notices, or fails with the failure that a test sets. */
final class RecordingChannel implements Channel {
  final List<Notice> notices = new ArrayList<>();
  @Nullable ChannelFailure failure;
  @Nullable Duration refresh;
  boolean takesAcks;
  private int alreadyReturned;

  @Override
  public void send(Notice notice) throws ChannelFailure {
    if (failure != null) {
      throw failure;
    }
    notices.add(notice);
  }

  @Override
  public Optional<Duration> refreshEvery() {
    return Optional.ofNullable(refresh);
  }

  @Override
  public boolean takesAcks() {
    return takesAcks;
  }

  NamedChannel named(String name, Route route) {
    return new NamedChannel(name, "recorder", route, this);
  }

  List<Alert> alerts() {
    return notices.stream().flatMap(notice -> notice.alerts().stream()).toList();
  }

  /**
   * The alerts since the last call, each such as "firing member-down a" or "replaced member-down
   * a".
   */
  List<String> newAlerts() {
    List<Alert> all = alerts();
    List<String> newAlerts =
        all.subList(alreadyReturned, all.size()).stream().map(RecordingChannel::line).toList();
    alreadyReturned = all.size();
    return newAlerts;
  }

  private static String line(Alert alert) {
    String status = alert.reminder() ? "still" : "firing";
    if (alert.ack() != null) {
      status = "taken";
    }
    if (alert.resolved()) {
      status = alert.resolution().cause().name().toLowerCase(Locale.ROOT);
    }
    return status
        + " "
        + alert.kind().label()
        + " "
        + (alert.member() == null ? alert.group() : alert.member());
  }
}
