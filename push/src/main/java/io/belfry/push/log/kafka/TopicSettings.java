package io.belfry.push.log.kafka;

import io.belfry.push.kafka.KafkaSettings;
import io.belfry.push.log.LogSettings;

/**
 * Where the log's topic is, and what the log asks of it.
 *
 * @param neededRecordBytes the largest message with a few recipients, which the topic must take
 * @param wantedRecordBytes the same with as many recipients as a request may name
 */
public record TopicSettings(
    KafkaSettings kafka,
    String name,
    LogSettings log,
    int neededRecordBytes,
    int wantedRecordBytes) {
  /** An id, some names, and Kafka's own headers. */
  private static final int OVERHEAD_BYTES = 64 << 10;

  /** The most that MSK Serverless allows. */
  private static final int HOSTED_MAX_BYTES = 8 << 20;

  public static TopicSettings of(
      KafkaSettings kafka, String name, LogSettings log, int messageBytes, long namesBytes) {
    int needed = messageBytes + OVERHEAD_BYTES;
    long wanted = Math.max(needed, Math.min(needed + namesBytes, HOSTED_MAX_BYTES));
    return new TopicSettings(kafka, name, log, needed, (int) wanted);
  }
}
