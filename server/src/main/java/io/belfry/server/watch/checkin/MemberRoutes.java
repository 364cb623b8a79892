package io.belfry.server.watch.checkin;

import static io.belfry.member.format.MemberId.MAX_NAME_BYTES;
import static io.netty.handler.codec.http.HttpMethod.POST;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.member.format.Farewell;
import io.belfry.member.format.MemberRecord;
import io.belfry.member.format.Origin;
import io.belfry.member.format.Problem;
import io.belfry.member.format.ProgramOutput;
import io.belfry.monitor.checkin.CheckInService;
import io.belfry.monitor.state.lease.Lease;
import io.belfry.monitor.state.lease.LeaseId;
import io.belfry.server.config.Units;
import io.belfry.server.http.Access;
import io.belfry.server.http.Api;
import io.belfry.server.http.ApiError;
import io.belfry.server.http.Call;
import io.belfry.server.http.Credentials;
import io.belfry.server.http.JsonBody;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Heartbeats and farewells. */
public record MemberRoutes(CheckInService service, Credentials credentials) {
  private static final Duration SHORTEST_TIMEOUT = Duration.ofSeconds(2);
  private static final Duration LONGEST_TIMEOUT = Duration.ofHours(24);
  private static final long MAX_MILLIS = Duration.ofDays(36_500).toMillis();

  /** As much of an output as is searched for keys. Its colour codes are taken out later. */
  private static final int OUTPUT_CHARS = 4 * ProgramOutput.MAX_BYTES;

  public void mount(Api api) {
    api.route(POST, "/v1/heartbeats", Access.MEMBER, this::heartbeat);
    api.route(POST, "/v1/farewells", Access.MEMBER, this::farewell);
  }

  private void heartbeat(Call call) {
    JsonBody body =
        call.json()
            .only(
                "group",
                "member",
                "process",
                "timeout",
                "host",
                "pid",
                "started",
                "stallAfterMs",
                "stalledSince",
                "problems");
    var record =
        new MemberRecord(
            origin(body), millis(body, "stallAfterMs"), time(body, "stalledSince"), problems(body));
    reply(call, service.heartbeat(id(body), timeout(body), record));
  }

  private void farewell(Call call) {
    JsonBody body =
        call.json()
            .only(
                "group",
                "member",
                "process",
                "clean",
                "exitStatus",
                "reason",
                "output",
                "host",
                "pid",
                "started",
                "ageMs",
                "uptimeMs");
    LeaseId id = id(body);
    boolean clean =
        body.bool("clean")
            .orElseThrow(
                () ->
                    new ApiError(
                        400, "\"clean\" is missing: true pages nobody, and false is a death."));
    var farewell =
        new Farewell(
            origin(body),
            clean,
            body.integer("exitStatus", Integer.MIN_VALUE, Integer.MAX_VALUE)
                .map(Long::intValue)
                .orElse(null),
            body.text("reason").map(credentials::redact).orElse(null),
            millis(body, "ageMs"),
            millis(body, "uptimeMs"),
            body.text("output")
                .map(text -> text.substring(Math.max(0, text.length() - OUTPUT_CHARS)))
                .map(credentials::redact)
                .orElse(null));
    reply(call, service.farewell(id, farewell));
  }

  private static void reply(Call call, CompletableFuture<Boolean> accepted) {
    CheckInReplies.whenStored(call, accepted, taken -> call.reply(200, Map.of("accepted", taken)));
  }

  private static LeaseId id(JsonBody body) {
    return new LeaseId(
        name(body, "group").orElseThrow(() -> missing("group")),
        name(body, "member").orElseThrow(() -> missing("member")),
        name(body, "process").orElse(null));
  }

  private static Optional<String> name(JsonBody body, String field) {
    Optional<String> name = body.nonEmptyText(field);
    if (name.filter(text -> text.getBytes(UTF_8).length > MAX_NAME_BYTES).isPresent()) {
      throw new ApiError(400, "\"%s\" has more than %d bytes.".formatted(field, MAX_NAME_BYTES));
    }
    return name;
  }

  private static Duration timeout(JsonBody body) {
    var refusal =
        new ApiError(400, "\"timeout\" must be a duration with its unit, from \"2s\" to \"24h\".");
    Duration timeout;
    try {
      timeout = body.text("timeout", refusal).map(Units::duration).orElse(Lease.DEFAULT_TIMEOUT);
    } catch (IllegalArgumentException noDuration) {
      throw refusal;
    }
    if (timeout.compareTo(SHORTEST_TIMEOUT) < 0 || timeout.compareTo(LONGEST_TIMEOUT) > 0) {
      throw refusal;
    }
    return timeout;
  }

  private static Origin origin(JsonBody body) {
    return new Origin(
        body.text("host").filter(host -> !host.isEmpty()).orElse(null),
        body.integer("pid", 0, Long.MAX_VALUE).orElse(null),
        time(body, "started"));
  }

  private List<Problem> problems(JsonBody body) {
    List<JsonBody> problems = body.objects("problems");
    if (problems.size() > MemberRecord.MAX_PROBLEMS) {
      throw new ApiError(
          400, "\"problems\" has more than %d entries.".formatted(MemberRecord.MAX_PROBLEMS));
    }
    return problems.stream().map(this::problem).toList();
  }

  private Problem problem(JsonBody entry) {
    entry.only(
        new ApiError(400, "A problem may hold only: key, summary, unreachable."),
        "key",
        "summary",
        "unreachable");
    String key =
        entry
            .nonEmptyText("key")
            .orElseThrow(() -> new ApiError(400, "A problem needs a \"key\"."));
    Problem.Peer peer =
        entry
            .object("unreachable")
            .map(MemberRoutes::id)
            .map(id -> new Problem.Peer(id.group(), id.member()))
            .orElse(null);
    return new Problem(key, credentials.redact(entry.text("summary").orElse(key)), peer);
  }

  private static @Nullable Duration millis(JsonBody body, String field) {
    return body.integer(field, 0, MAX_MILLIS).map(Duration::ofMillis).orElse(null);
  }

  private static @Nullable Instant time(JsonBody body, String field) {
    var refusal =
        new ApiError(
            400,
            "\"" + field + "\" must be a time with its offset, such as \"2026-03-01T08:00:00Z\".");
    try {
      return body.text(field, refusal)
          .map(text -> OffsetDateTime.parse(text.replace(' ', 'T')).toInstant())
          .orElse(null);
    } catch (DateTimeParseException noTime) {
      throw refusal;
    }
  }

  private static ApiError missing(String field) {
    return new ApiError(400, "\"" + field + "\" is missing.");
  }
}
