package io.belfry.monitor.channel.http;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.belfry.monitor.channel.ChannelFailure;
import io.belfry.monitor.notice.Alert;
import io.belfry.monitor.notice.AlertKind;
import io.belfry.monitor.notice.Notice;
import io.belfry.monitor.notice.Outputs;
import io.belfry.monitor.notice.Resolution;
import io.belfry.monitor.notice.Wording;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Posts Belfry's own JSON to any URL. Any 2xx means that the receiver has it. */
public record WebhookChannel(Endpoint endpoint) implements HttpChannel {
  private static final int VERSION = 1;
  private static final int TOO_LARGE = 413;

  @JsonInclude(JsonInclude.Include.NON_NULL)
  record Body(int version, String id, List<?> alerts, @Nullable String console) {}

  @Override
  public void send(Notice notice) throws ChannelFailure {
    Map<String, String> outputs =
        Outputs.plain(notice.alerts().stream().filter(alert -> !alert.resolved()).toList());
    post(notice, outputs);
  }

  private void post(Notice notice, Map<String, String> outputs) throws ChannelFailure {
    List<Alert> alerts = notice.alerts();
    var entries = alerts.stream().map(alert -> entry(alert, notice, outputs)).toList();
    ProviderResponse reply =
        endpoint.postJson(new Body(VERSION, notice.id(), entries, notice.consoleUrl()));
    if (reply.status() == TOO_LARGE && alerts.size() > 1) {
      // A notice of many deaths would exceed the receiver's body limit in every retry, so split it.
      int half = alerts.size() / 2;
      post(notice.part("a", alerts.subList(0, half)), outputs);
      post(notice.part("b", alerts.subList(half, alerts.size())), outputs);
    } else if (reply.status() == TOO_LARGE && entries.get(0).containsKey("output")) {
      post(notice, Map.of());
    } else {
      reply.requireSuccess();
    }
  }

  private static Map<String, ?> entry(Alert alert, Notice notice, Map<String, String> outputs) {
    Resolution resolution = alert.resolution();
    Map<String, @Nullable Object> json = new LinkedHashMap<>();
    json.put("id", alert.id());
    json.put("kind", alert.kind().label());
    json.put("status", alert.status());
    json.put("group", alert.group());
    json.put("member", alert.member());
    json.put("since", alert.since().toString());
    json.put("summary", Wording.summary(alert, notice.language()));
    json.put("host", alert.facts().host());
    json.put("exitStatus", alert.facts().exitStatus());
    json.put("left", alert.facts().left());
    json.put("failures", alert.kind() == AlertKind.JOB_FAILED ? failures(alert) : null);
    json.put("pingMayBeLost", (alert.facts().pingMayBeLost() && !alert.resolved()) ? true : null);
    json.put("output", alert.resolved() ? null : outputs.get(alert.id()));
    json.put("runbook", notice.runbook(alert));
    json.put("reminder", alert.reminder() ? true : null);
    json.put("resolvedAt", resolution == null ? null : resolution.at().toString());
    json.put("replacedBy", resolution == null ? null : resolution.newcomer());
    json.values().removeIf(Objects::isNull);
    return json;
  }

  private static int failures(Alert alert) {
    return Objects.requireNonNullElse(alert.facts().deaths(), 1);
  }
}
