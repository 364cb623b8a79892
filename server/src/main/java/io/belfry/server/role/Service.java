package io.belfry.server.role;

import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/** Watch or Push, with the parts that this process's roles need. */
public interface Service extends AutoCloseable {
  /** Called once the HTTP port is open. */
  default void listening() {}

  /** What keeps it from serving, in words for {@code /readyz}; empty when ready. Never blocks. */
  List<String> waitingFor();

  /** Adds its fields to {@code /v1/status}. May block, but answers soon even without ZooKeeper. */
  void describe(ObjectNode status) throws Exception;

  /** Drains, then stops. HTTP and ZooKeeper are still up while it does. */
  @Override
  void close();
}
