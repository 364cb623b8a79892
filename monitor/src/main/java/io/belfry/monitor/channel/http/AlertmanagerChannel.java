package io.belfry.monitor.channel.http;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.belfry.monitor.channel.Channel;
import io.belfry.monitor.channel.ChannelFailure;
import io.belfry.monitor.notice.Alert;
import io.belfry.monitor.notice.Notice;
import io.belfry.monitor.notice.NoticeItem;
import io.belfry.monitor.notice.Outputs;
import io.belfry.monitor.notice.Resolution;
import io.belfry.monitor.notice.Wording;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Posts to every replica of Alertmanager, as Prometheus does. One that takes the alerts is enough.
 */
public final class AlertmanagerChannel implements Channel {
  private static final Logger LOG = LoggerFactory.getLogger(AlertmanagerChannel.class);
  private static final Duration REFRESH = Duration.ofMinutes(1);

  /**
   * How long an alert fires after a post. Alertmanager notifies only of alerts that are firing when
   * it evaluates their group, by default every five minutes ({@code group_interval}).
   */
  private static final Duration LIFETIME = Duration.ofMinutes(6);

  @JsonInclude(JsonInclude.Include.NON_NULL)
  record PostedAlert(
      Map<String, String> labels,
      Map<String, String> annotations,
      String startsAt,
      String endsAt,
      @Nullable String generatorURL) {}

  private final List<Endpoint> replicas;
  private final Map<String, String> extraLabels;
  private final FiringAlerts firing = new FiringAlerts(LIFETIME, System::nanoTime);

  public AlertmanagerChannel(List<Endpoint> replicas, Map<String, String> extraLabels) {
    this.replicas = replicas.stream().map(replica -> replica.withPath("/api/v2/alerts")).toList();
    this.extraLabels = Map.copyOf(extraLabels);
  }

  @Override
  public void send(Notice notice) throws ChannelFailure {
    List<NoticeItem> items = NoticeItem.of(notice);
    List<ChannelFailure> failures = new ArrayList<>();
    for (Endpoint replica : replicas) {
      try {
        post(replica, items, notice);
      } catch (ChannelFailure failure) {
        failures.add(failure);
      }
    }
    if (failures.size() == replicas.size()) {
      throw failures.get(0);
    }
    for (NoticeItem item : items) {
      if (item.alert().resolved()) {
        firing.forget(item.alert().id());
      } else {
        firing.posted(item.alert().id());
      }
    }
    failures.forEach(failure -> LOG.warn("One Alertmanager replica failed: {}", failure.reason()));
  }

  @Override
  public Optional<Duration> refreshEvery() {
    return Optional.of(REFRESH);
  }

  @Override
  public void check() throws ChannelFailure {
    for (Endpoint replica : replicas) {
      replica.requestRoot();
    }
  }

  private void post(Endpoint replica, List<NoticeItem> items, Notice notice) throws ChannelFailure {
    // Alertmanager compares `endsAt` with its own clock. If ours were behind, all would be
    // resolved.
    Instant now = replica.requestRoot().date().orElse(notice.at());
    Map<Alert, Instant> ends = new LinkedHashMap<>();
    items.forEach(item -> end(item, now).ifPresent(end -> ends.put(item.alert(), end)));
    // A post replaces the annotations, so an alert that still fires there must keep its output.
    Map<String, String> outputs =
        Outputs.plain(
            ends.keySet().stream().filter(alert -> now.isBefore(ends.get(alert))).toList());
    List<PostedAlert> alerts = new ArrayList<>();
    ends.forEach(
        (alert, end) -> alerts.add(posted(alert, outputs.get(alert.id()), notice, now, end)));
    replica.postJson(alerts).requireSuccess();
  }

  /**
   * Empty for the end of an alert that was posted before a restart or by another monitor. That one
   * may not have been passed on yet, so it is left to expire.
   */
  private Optional<Instant> end(NoticeItem item, Instant now) {
    Resolution resolution = item.alert().resolution();
    if (resolution == null || item.firedAndResolved()) {
      return Optional.of(now.plus(LIFETIME));
    }
    return firing
        .remaining(item.alert().id())
        .map(wait -> wait.isZero() ? earlier(resolution.at(), now) : now.plus(wait));
  }

  private PostedAlert posted(
      Alert alert, @Nullable String output, Notice notice, Instant now, Instant end) {
    // Labels are the identity, so they hold only what never changes during an incident.
    Map<String, String> labels = new TreeMap<>(extraLabels);
    labels.put("alertname", alert.kind().label());
    labels.put("incident", alert.id());
    if (alert.group() != null) {
      labels.put("group", alert.group());
    }
    if (alert.member() != null) {
      labels.put("member", alert.member());
    }
    Alert fault =
        Alert.firing(
            alert.id(), alert.kind(), alert.group(), alert.member(), alert.since(), alert.facts());
    Map<String, String> annotations = new TreeMap<>();
    annotations.put("summary", Wording.summary(fault, notice.language()));
    if (alert.resolved()) {
      annotations.put("description", Wording.summary(alert, notice.language()));
    }
    String runbook = notice.runbook(alert);
    if (runbook != null) {
      annotations.put("runbook_url", runbook);
    }
    if (output != null) {
      annotations.put("output", output);
    }
    // The three times may come from different clocks.
    Instant start = earlier(alert.since(), earlier(now, end));
    return new PostedAlert(
        labels, annotations, start.toString(), end.toString(), notice.consoleUrl());
  }

  private static Instant earlier(Instant one, Instant other) {
    return one.isBefore(other) ? one : other;
  }
}
