package io.belfry.push.log;

import io.belfry.push.log.MessageLog.Reader;
import io.belfry.push.log.MessageLog.Tail;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The open tails of a remote log. Any thread opens and closes them. */
public final class OpenTails {
  private final Map<Integer, TailState> open = new ConcurrentHashMap<>();
  private final Counter recordsRead;

  public OpenTails(MeterRegistry meters) {
    recordsRead = meters.counter("belfry.log.records.read");
  }

  public Tail open(int partition, Reader reader) {
    var tail = new TailState(partition, reader, recordsRead);
    open.put(partition, tail);
    return () -> {
      tail.close();
      // The partition may have been opened again already.
      open.remove(partition, tail);
    };
  }

  /** By partition, for one round of the reading thread. */
  public Map<Integer, TailState> snapshot() {
    return Map.copyOf(open);
  }
}
