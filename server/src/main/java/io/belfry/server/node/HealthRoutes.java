package io.belfry.server.node;

import static io.netty.handler.codec.http.HttpMethod.GET;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.server.config.Role;
import io.belfry.server.config.ValueParser;
import io.belfry.server.http.Access;
import io.belfry.server.http.Api;
import io.belfry.server.http.ApiError;
import io.belfry.server.http.Call;
import io.belfry.server.http.KeyKind;
import io.belfry.server.http.LanguageParameter;
import io.belfry.server.role.Service;
import io.belfry.server.support.Version;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The routes that say how the process is doing: liveness, readiness, status and metrics. */
final class HealthRoutes {
  private final String name;
  private final Set<Role> roles;
  private final List<Service> services;
  private final PrometheusMeterRegistry meters =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

  HealthRoutes(String name, Set<Role> roles, List<Service> services, Api api) {
    this.name = name;
    this.roles = roles;
    this.services = services;
    ProcessMetrics.bindTo(meters);
    api.route(GET, "/healthz", Access.ANYONE, call -> call.reply(200, Map.of("alive", true)));
    api.route(GET, "/readyz", Access.ANYONE, this::ready);
    api.blocking(GET, "/v1/status", Access.READER, this::status);
    api.route(GET, "/metrics", Access.READER, call -> metrics(call, api));
  }

  MeterRegistry meters() {
    return meters;
  }

  List<String> waitingFor() {
    return services.stream().flatMap(service -> service.waitingFor().stream()).toList();
  }

  private void ready(Call call) {
    List<String> waitingFor = waitingFor();
    if (!waitingFor.isEmpty()) {
      throw new ApiError(503, "Not ready: " + String.join("; ", waitingFor));
    }
    call.reply(200, Map.of("ready", true));
  }

  private ObjectNode status(Call call) throws Exception {
    ObjectNode status = JsonMapper.shared().createObjectNode();
    status.put("name", name);
    status.put("version", Version.current());
    roles.stream().sorted().map(ValueParser::spelling).forEach(status.putArray("roles")::add);
    status.put("access", call.key() == KeyKind.READ ? "read" : "operator");
    status.put("ready", waitingFor().isEmpty());
    for (Service service : services) {
      service.describe(status, LanguageParameter.of(call).orElse(null));
    }
    return status;
  }

  private void metrics(Call call, Api api) {
    call.after(
        api.onWorker(() -> meters.scrape().getBytes(UTF_8)),
        text -> call.reply(200, "text/plain; version=0.0.4; charset=utf-8", text));
  }
}
