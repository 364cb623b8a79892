package io.belfry.push.registry;

import io.belfry.push.support.StoredFormat;
import java.net.URI;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A {@link GatewayRecord} as its node stores it.
 *
 * @param cursorVersion the latest version of the cursor that the gateway reads; 0.1.0 omits it
 */
record StoredGateway(
    String name,
    String instance,
    String release,
    String ws,
    String sse,
    @Nullable String tcp,
    URI probe,
    int cursorVersion) {
  static final int CURSOR_VERSION = 2;
  static final StoredFormat<StoredGateway> FORMAT =
      new StoredFormat<>(StoredGateway.class, 1, Map.of("cursorVersion", 1));

  /** The node of a gateway of this release. */
  static byte[] write(GatewayRecord g) {
    return FORMAT.write(
        new StoredGateway(
            g.name(),
            g.instance(),
            g.release(),
            g.ws(),
            g.sse(),
            g.tcp(),
            g.probe(),
            CURSOR_VERSION));
  }

  GatewayRecord toRecord() {
    return new GatewayRecord(name, instance, release, ws, sse, tcp, probe);
  }
}
