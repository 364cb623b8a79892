package io.belfry.monitor.store.format;

import static io.belfry.monitor.store.format.StoredJson.COPIER;
import static io.belfry.monitor.store.format.StoredJson.MAPPER;

import io.belfry.member.format.MemberPaths;
import io.belfry.monitor.state.Candidate;
import io.belfry.monitor.state.ChannelState;
import io.belfry.monitor.state.ChannelTest;
import io.belfry.monitor.state.ClockReading;
import io.belfry.monitor.state.GroupFolder;
import io.belfry.monitor.state.Incident;
import io.belfry.monitor.state.LeaderRequest;
import io.belfry.monitor.state.MemberInstance;
import io.belfry.monitor.state.Row;
import io.belfry.monitor.state.Silence;
import io.belfry.monitor.state.history.HistoryEntry;
import io.belfry.monitor.state.history.HistoryStamp;
import io.belfry.monitor.state.job.Job;
import io.belfry.monitor.state.job.Ping;
import io.belfry.monitor.state.lease.GeneratedProcess;
import io.belfry.monitor.state.lease.KnownReceiver;
import io.belfry.monitor.state.lease.Poll;
import io.belfry.monitor.state.lease.ReceiverNode;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.exc.InvalidFormatException;
import tools.jackson.databind.node.ObjectNode;

/**
 * One kind of record: its folder in ZooKeeper, its version, its domain type and its stored type. A
 * node holds {@code {"version":1,"record":{...}}}. A new optional field needs no new version.
 */
public record RecordType<T extends Row>(
    String name, int version, Class<T> domain, Class<?> stored) {
  public static final RecordType<MemberInstance> ROSTER =
      new RecordType<>("roster", 1, MemberInstance.class, StoredRecords.InstanceV1.class);
  public static final RecordType<Incident> INCIDENTS =
      new RecordType<>("incidents", 1, Incident.class, StoredRecords.IncidentV1.class);
  public static final RecordType<GroupFolder> FOLDERS =
      new RecordType<>("places", 1, GroupFolder.class, StoredRecords.FolderV1.class);
  public static final RecordType<ChannelState> CHANNELS =
      new RecordType<>("channels", 1, ChannelState.class, StoredRecords.ChannelV1.class);
  public static final RecordType<ClockReading> CLOCK =
      new RecordType<>("clock", 1, ClockReading.class, StoredRecords.ClockV1.class);

  public static final RecordType<Job> JOBS =
      new RecordType<>("jobs", 1, Job.class, StoredRecords.JobV1.class);
  public static final RecordType<Poll> POLLS =
      new RecordType<>("polls", 1, Poll.class, StoredRecords.PollV1.class);
  public static final RecordType<KnownReceiver> KNOWN_RECEIVERS =
      new RecordType<>(
          "known-receivers", 1, KnownReceiver.class, StoredRecords.KnownReceiverV1.class);

  /** Those that wait for the database, which then keeps them in the same form. */
  public static final RecordType<HistoryEntry> HISTORY =
      new RecordType<>("history", 1, HistoryEntry.class, StoredRecords.HistoryEntryV1.class);

  public static final RecordType<HistoryStamp> HISTORY_STAMP =
      new RecordType<>("history-stamp", 1, HistoryStamp.class, StoredRecords.HistoryStampV1.class);

  /** Only the leader writes these. Any process may create the records below. */
  public static final List<RecordType<?>> LEADER_STATE =
      List.of(
          ROSTER,
          INCIDENTS,
          FOLDERS,
          CHANNELS,
          CLOCK,
          JOBS,
          POLLS,
          KNOWN_RECEIVERS,
          HISTORY,
          HISTORY_STAMP);

  public static final RecordType<Silence> SILENCES =
      new RecordType<>("silences", 1, Silence.class, StoredRecords.SilenceV1.class);
  public static final RecordType<LeaderRequest> REQUESTS =
      new RecordType<>("requests", 1, LeaderRequest.class, StoredRecords.RequestV1.class);
  public static final RecordType<ChannelTest> TESTS =
      new RecordType<>("tests", 1, ChannelTest.class, StoredRecords.TestV1.class);
  public static final RecordType<Candidate> CANDIDATES =
      new RecordType<>("candidates", 1, Candidate.class, StoredRecords.CandidateV1.class);

  public static final RecordType<Ping> PINGS =
      new RecordType<>("pings", 1, Ping.class, StoredRecords.PingV1.class);
  public static final RecordType<ReceiverNode> RECEIVERS =
      new RecordType<>("receivers", 1, ReceiverNode.class, StoredRecords.ReceiverV1.class);

  public static final RecordType<GeneratedProcess> PROCESSES =
      new RecordType<>("processes", 1, GeneratedProcess.class, StoredRecords.ProcessV1.class);

  public static final List<RecordType<?>> ALL =
      Stream.concat(
              LEADER_STATE.stream(),
              Stream.of(SILENCES, REQUESTS, CANDIDATES, PINGS, RECEIVERS, PROCESSES, TESTS))
          .toList();

  public static RecordType<?> of(Row row) {
    return ALL.stream().filter(type -> type.domain.isInstance(row)).findFirst().orElseThrow();
  }

  public String folder() {
    return MemberPaths.ROOT + "/monitor/" + name;
  }

  public String path(String key) {
    return folder() + "/" + key;
  }

  /**
   * Empty if the data is missing or damaged.
   *
   * @throws LaterReleaseException if it has a later version, or an enum value that is unknown here
   */
  public Optional<T> parse(byte @Nullable [] data) {
    try {
      JsonNode json = MAPPER.readTree(data == null ? new byte[0] : data);
      int found = json.path("version").asInt(0);
      if (found > version) {
        throw new LaterReleaseException(null);
      }
      return found == version && json.path("record").isObject()
          ? Optional.of(
              COPIER.convertValue(MAPPER.treeToValue(json.path("record"), stored), domain))
          : Optional.empty();
    } catch (JacksonException e) {
      if (e instanceof InvalidFormatException invalid && invalid.getTargetType().isEnum()) {
        throw new LaterReleaseException(e);
      }
      return Optional.empty();
    }
  }

  /** If it replaces {@code previous} data, the fields in it that are unknown here are kept. */
  public byte[] write(Row row, byte @Nullable [] previous) {
    JsonNode json = toJson(row);
    parse(previous).ifPresent(old -> copyUnknown(MAPPER.readTree(previous), toJson(old), json));
    return MAPPER.writeValueAsBytes(json);
  }

  private JsonNode toJson(Row row) {
    JsonNode record = MAPPER.valueToTree(COPIER.convertValue(row, stored));
    return MAPPER.createObjectNode().put("version", version).set("record", record);
  }

  /**
   * Copies the fields that {@code known}, which is {@code previous} after parsing, lacks. So a
   * known field that was cleared does not come back. List elements are matched by their key.
   */
  private static void copyUnknown(JsonNode previous, JsonNode known, JsonNode next) {
    if (next instanceof ObjectNode object) {
      previous.forEachEntry(
          (name, value) -> {
            if (known.has(name)) {
              copyUnknown(value, known.path(name), next.path(name));
            } else {
              object.putIfAbsent(name, value);
            }
          });
    } else if (next.isArray()) {
      for (int i = 0; i < known.size(); i++) {
        for (JsonNode element : next) {
          if (element.path("key").equals(known.path(i).path("key"))) {
            copyUnknown(previous.path(i), known.path(i), element);
          }
        }
      }
    }
  }
}
