package io.belfry.push.message;

import io.belfry.push.log.MessageLog;
import io.belfry.push.log.MessageLog.Entry;
import io.belfry.push.message.LogRecord.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * Writes messages to the log. Checking and appending are separate steps, so that an inlet can
 * reject a bad entry and append the good ones together. Thread-safe, and never blocks.
 */
public final class Publisher {
  /** The records of a request, and how many messages they hold. */
  public record Checked(int messages, List<Entry> entries) {}

  private final MessageLog log;
  private final MessageLimits limits;

  public Publisher(MessageLog log, MessageLimits limits) {
    this.log = log;
    this.limits = limits;
  }

  /** Checks the whole of a request, one message or a batch, and returns its records. */
  public List<Entry> check(byte[] request) throws BadMessageException {
    return checkAndCount(request).entries();
  }

  public Checked checkAndCount(byte[] request) throws BadMessageException {
    List<Message> messages = RequestParser.request(request, limits);
    return new Checked(messages.size(), entries(messages));
  }

  /**
   * The same, and gives each message that has no id one of its own, made from {@code requestId}.
   */
  public List<Entry> check(byte[] request, String requestId) throws BadMessageException {
    List<Message> messages = new ArrayList<>();
    for (Message message : RequestParser.request(request, limits)) {
      String id = messages.isEmpty() ? requestId : requestId + "." + messages.size();
      messages.add(
          message.id() == null
              ? new Message(message.kind(), message.names(), id, message.data())
              : message);
    }
    return entries(messages);
  }

  /** Checks a document from another system, which becomes the {@code data} for one user. */
  public List<Entry> checkEvent(String user, String id, byte[] data) throws BadMessageException {
    return entries(List.of(RequestParser.event(user, id, data, limits)));
  }

  /** Succeeds once the log holds all the records. After a failure it may hold any of them. */
  public CompletableFuture<Void> append(List<Entry> entries) {
    return entries.isEmpty() ? CompletableFuture.completedFuture(null) : log.append(entries);
  }

  /** Closes the connections that the user has now, on every gateway. */
  public CompletableFuture<Void> disconnect(String user) throws BadMessageException {
    List<String> names = List.of(Names.check("user", user, limits.nameBytes()));
    return append(
        List.of(new Entry(partition(user), LogRecord.write(Kind.DISCONNECT, names, null, null))));
  }

  private List<Entry> entries(List<Message> messages) throws BadMessageException {
    List<Entry> entries = new ArrayList<>(messages.size());
    long bytes = 0;
    for (Message message : messages) {
      for (Map.Entry<Integer, List<String>> part : byPartition(message).entrySet()) {
        byte[] record =
            LogRecord.write(message.kind(), part.getValue(), message.id(), message.data());
        bytes += record.length;
        if (bytes > limits.fanOutBytes()) {
          throw new BadMessageException(
              "with a copy for each partition, this request is larger than limits.fan-out ("
                  + limits.fanOutBytes()
                  + " bytes): split it, or use a topic",
              true);
        }
        entries.add(new Entry(part.getKey(), record));
      }
    }
    return entries;
  }

  private Map<Integer, List<String>> byPartition(Message message) {
    List<String> names = message.names();
    if (message.kind() == Kind.SHARED) {
      return Map.of(log.sharedPartition(), names);
    }
    if (names.size() == 1) {
      return Map.of(partition(names.get(0)), names);
    }
    Map<Integer, List<String>> parts = new HashMap<>();
    for (String user : names) {
      parts.computeIfAbsent(partition(user), p -> new ArrayList<>()).add(user);
    }
    return parts;
  }

  private int partition(String user) {
    return Partitions.of(user, log.userPartitions());
  }
}
