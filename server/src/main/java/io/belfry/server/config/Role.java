package io.belfry.server.config;

import java.util.Set;

/** A job that a process can take. By default it takes all three. */
public enum Role {
  GATEWAY,
  DISPATCHER,
  MONITOR;

  /** Whether a process with these roles takes part in Push. */
  public static boolean anyPush(Set<Role> roles) {
    return roles.contains(GATEWAY) || roles.contains(DISPATCHER);
  }
}
