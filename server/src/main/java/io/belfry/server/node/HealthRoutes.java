package io.belfry.server.node;

import static io.vertx.core.http.HttpMethod.GET;

import io.belfry.server.config.Value;
import io.belfry.server.http.Access;
import io.belfry.server.http.Api;
import io.belfry.server.http.ApiError;
import io.belfry.server.http.ApiJson;
import io.belfry.server.http.Call;
import io.belfry.server.role.Service;
import io.belfry.server.support.Version;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpHeaders;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.node.ObjectNode;

/** The routes that say how the process is doing: liveness, readiness, status and metrics. */
final class HealthRoutes {
  private final Config config;
  private final List<Service> parts;
  private final PrometheusMeterRegistry meters =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

  HealthRoutes(Config config, List<Service> parts, Api api) {
    this.config = config;
    this.parts = parts;
    List.of(
            new JvmMemoryMetrics(),
            new JvmThreadMetrics(),
            new FileDescriptorMetrics(),
            new ProcessorMetrics(),
            new UptimeMetrics())
        .forEach(binder -> binder.bindTo(meters));
    api.route(GET, "/healthz", Access.ANYONE, call -> call.reply(200, Map.of("alive", true)));
    api.route(GET, "/readyz", Access.ANYONE, this::ready);
    api.blocking(GET, "/v1/status", Access.OPERATOR, call -> status());
    api.route(GET, "/metrics", Access.OPERATOR, this::metrics);
  }

  MeterRegistry meters() {
    return meters;
  }

  List<String> waitingFor() {
    return parts.stream().flatMap(part -> part.waitingFor().stream()).toList();
  }

  private void ready(Call call) {
    List<String> waitingFor = waitingFor();
    if (!waitingFor.isEmpty()) {
      throw new ApiError(503, "Not ready: " + String.join("; ", waitingFor));
    }
    call.reply(200, Map.of("ready", true));
  }

  private ObjectNode status() throws Exception {
    ObjectNode status = ApiJson.MAPPER.createObjectNode();
    status.put("name", config.node().name());
    status.put("version", Version.current());
    config.roles().stream().sorted().map(Value::spelling).forEach(status.putArray("roles")::add);
    status.put("ready", waitingFor().isEmpty());
    for (Service part : parts) {
      part.describe(status);
    }
    return status;
  }

  private void metrics(Call call) {
    Vertx.currentContext()
        .executeBlocking(meters::scrape, false)
        .onComplete(
            text ->
                call.request()
                    .response()
                    .putHeader(HttpHeaders.CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")
                    .end(text),
            call::fail);
  }
}
