package io.belfry.monitor.store.format;

import static java.util.Map.entry;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import io.belfry.monitor.notice.AlertKind;
import io.belfry.monitor.notice.Resolution;
import io.belfry.monitor.state.GroupFolder;
import io.belfry.monitor.state.Incident;
import io.belfry.monitor.state.LeaderRequest;
import io.belfry.monitor.state.MemberInstance;
import io.belfry.monitor.state.job.Ping;
import java.util.Arrays;
import java.util.Map;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.AnnotatedClass;
import tools.jackson.databind.introspect.JacksonAnnotationIntrospector;
import tools.jackson.databind.json.JsonMapper;

/** The Jackson mappers for {@link StoredRecords}, and the stored name of every enum constant. */
final class StoredJson {
  /** These names must never change. */
  private static final Map<Enum<?>, String> ENUM_NAMES =
      Map.ofEntries(
          entry(MemberInstance.Phase.LIVE, "LIVE"),
          entry(MemberInstance.Phase.LOST, "LOST"),
          entry(MemberInstance.Phase.LEFT, "LEFT"),
          entry(MemberInstance.Phase.CRASHED, "CRASHED"),
          entry(Incident.Phase.GRACE, "GRACE"),
          entry(Incident.Phase.OPEN, "OPEN"),
          entry(Incident.Phase.RESOLVED, "RESOLVED"),
          entry(Incident.Phase.RESOLVED_SILENCED, "MUTED"),
          entry(Incident.Phase.FINISHED, "SETTLED"),
          entry(Incident.Stage.ATTEMPTED, "OFFERED"),
          entry(Incident.Stage.FIRING_DELIVERED, "TOLD"),
          entry(Incident.Stage.RESOLUTION_DELIVERED, "DONE"),
          entry(AlertKind.MEMBER_DOWN, "member-down"),
          entry(AlertKind.MEMBER_FLAPPING, "member-flapping"),
          entry(AlertKind.MEMBER_STALLED, "member-stalled"),
          entry(AlertKind.MEMBER_PROBLEM, "member-problem"),
          entry(AlertKind.JOB_FAILED, "job-failed"),
          entry(AlertKind.JOB_MISSED, "job-missed"),
          entry(AlertKind.JOB_OVERDUE, "job-overdue"),
          entry(AlertKind.GROUP_BELOW_MINIMUM, "group-below-minimum"),
          entry(AlertKind.GROUP_UNREADABLE, "group-unreadable"),
          entry(AlertKind.GATEWAY_UNREACHABLE, "gateway-unreachable"),
          entry(AlertKind.ZOOKEEPER_UNREACHABLE, "zookeeper-unreachable"),
          entry(AlertKind.STATE_LOST, "state-lost"),
          entry(AlertKind.CHANNEL_FAILING, "channel-failing"),
          entry(AlertKind.TEST, "test"),
          entry(Resolution.Cause.RECOVERED, "RECOVERED"),
          entry(Resolution.Cause.REPLACED, "REPLACED"),
          entry(Resolution.Cause.FORGOTTEN, "FORGOTTEN"),
          entry(Resolution.Cause.CLOSED, "CLOSED"),
          entry(GroupFolder.Access.WATCHED, "WATCHED"),
          entry(GroupFolder.Access.MISSING, "MISSING"),
          entry(GroupFolder.Access.PARTLY_READABLE, "PARTLY_READABLE"),
          entry(GroupFolder.Access.UNREADABLE, "UNREADABLE"),
          entry(GroupFolder.Access.EXPANDED, "EXPANDED"),
          entry(Ping.Kind.START, "START"),
          entry(Ping.Kind.SUCCESS, "SUCCESS"),
          entry(Ping.Kind.FAILURE, "FAILURE"),
          entry(LeaderRequest.Action.FORGET, "FORGET"),
          entry(LeaderRequest.Action.CHANNELS_WORK, "CHANNELS_WORK"),
          entry(LeaderRequest.Action.REPORT_LOSS, "REPORT_LOSS"),
          entry(LeaderRequest.Action.END_ACK, "END_ACK"),
          entry(LeaderRequest.Action.ACK, "ACK"));

  /** Converts between JSON and a stored type. */
  static final JsonMapper MAPPER =
      JsonMapper.builder()
          .annotationIntrospector(new EnumNames())
          .changeDefaultPropertyInclusion(include -> include.withValueInclusion(Include.NON_NULL))
          .build();

  /** Converts between a stored type and its domain type. It matches components by position. */
  static final JsonMapper COPIER =
      JsonMapper.builder()
          .annotationIntrospector(new RecordsAsArrays())
          .enable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES) // An omitted false is null.
          .build();

  private StoredJson() {}

  private static final class EnumNames extends JacksonAnnotationIntrospector {
    @Override
    public String[] findEnumValues(
        MapperConfig<?> config, AnnotatedClass type, Enum<?>[] values, String[] names) {
      // In place: when Jackson reads an enum, it ignores the returned array.
      Arrays.setAll(names, i -> requireNonNull(ENUM_NAMES.get(values[i]), values[i].name()));
      return names;
    }
  }

  private static final class RecordsAsArrays extends JacksonAnnotationIntrospector {
    @Override
    public JsonFormat.Value findFormat(MapperConfig<?> config, Annotated element) {
      return element.getRawType().isRecord()
          ? JsonFormat.Value.forShape(JsonFormat.Shape.ARRAY)
          : JsonFormat.Value.empty();
    }
  }
}
