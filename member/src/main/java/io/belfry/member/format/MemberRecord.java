package io.belfry.member.format;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The data of a member's node. The member times its own progress and writes only when it stalls or
 * resumes, so no two clocks need agree and a healthy fleet writes nothing.
 *
 * @param stallAfter how long the member said it may go without progress
 * @param stalledSince while it is stalled, the time of its last progress, by its own clock
 * @param sessionTimeout the one that ZooKeeper granted: how long the node can outlive the process
 */
public record MemberRecord(
    Origin origin,
    @Nullable Duration stallAfter,
    @Nullable Instant stalledSince,
    List<Problem> problems,
    @Nullable Duration sessionTimeout) {
  private static final int VERSION = 1;

  /** With the limit on text, this keeps a record under ZooKeeper's 1 MB. */
  public static final int MAX_PROBLEMS = 100;

  /** What is known of a member whose node has no readable data. */
  public static final MemberRecord UNKNOWN =
      new MemberRecord(Origin.UNKNOWN, null, null, List.of());

  public MemberRecord {
    problems = problems.stream().limit(MAX_PROBLEMS).toList();
  }

  /** A record that does not give its session timeout. */
  public MemberRecord(
      Origin origin,
      @Nullable Duration stallAfter,
      @Nullable Instant stalledSince,
      List<Problem> problems) {
    this(origin, stallAfter, stalledSince, problems, null);
  }

  public MemberRecord withSessionTimeout(Duration granted) {
    return new MemberRecord(origin, stallAfter, stalledSince, problems, granted);
  }

  /** Empty unless the data is a record of this version. A damaged field counts as absent. */
  public static Optional<MemberRecord> parse(byte @Nullable [] data) {
    return RecordJson.open(data, VERSION).map(MemberRecord::read);
  }

  public boolean stalled() {
    return stalledSince != null;
  }

  public byte[] toBytes() {
    ObjectNode json = RecordJson.create(VERSION);
    origin.write(json);
    RecordJson.put(json, "sessionMs", sessionTimeout);
    RecordJson.put(json, "stallAfterMs", stallAfter);
    RecordJson.put(json, "stalledSince", stalledSince);
    problems.forEach(problem -> problem.write(json.withArrayProperty("problems").addObject()));
    return RecordJson.bytes(json);
  }

  private static MemberRecord read(JsonNode json) {
    Long stallAfterMs = RecordJson.number(json, "stallAfterMs");
    return new MemberRecord(
        Origin.read(json),
        stallAfterMs == null ? null : Duration.ofMillis(stallAfterMs),
        RecordJson.instant(json, "stalledSince"),
        json.path("problems").valueStream().map(Problem::read).filter(Objects::nonNull).toList(),
        RecordJson.duration(json, "sessionMs"));
  }
}
