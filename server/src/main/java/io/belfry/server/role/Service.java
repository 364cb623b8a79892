package io.belfry.server.role;

import io.belfry.monitor.notice.Language;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Watch or Push, with the parts that this process's roles need. */
public interface Service extends AutoCloseable {
  /** Called once the HTTP port is open. */
  default void listening() {}

  /** What keeps it from serving, in words for {@code /readyz}; empty when ready. Never blocks. */
  List<String> waitingFor();

  /** Adds its fields to {@code /v1/status}. May block, but answers soon even without ZooKeeper. */
  default void describe(ObjectNode status) throws Exception {}

  /** The same, for a service that words alerts, and a caller who may have chosen a language. */
  default void describe(ObjectNode status, @Nullable Language language) throws Exception {
    describe(status);
  }

  /** Drains, then stops. HTTP and ZooKeeper are still up while it does. */
  @Override
  void close();
}
