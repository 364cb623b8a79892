package io.belfry.monitor.admin;

import java.util.List;

/** A monitor of an earlier release may lead, and would ignore or misread what was asked. */
public final class OutdatedMonitorsException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  OutdatedMonitorsException(List<String> monitors) {
    super(
        "Upgrade the monitors %s first: their release would not honour this."
            .formatted(String.join(", ", monitors)));
  }
}
