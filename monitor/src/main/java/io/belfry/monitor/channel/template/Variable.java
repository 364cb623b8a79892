package io.belfry.monitor.channel.template;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** What a template may name. */
public enum Variable {
  TITLE(false, false),
  TEXT(false, false),
  STATUS(false, false),
  FIRING(false, true),
  COUNT(false, false),
  CONSOLE(false, true),
  RUNBOOK(false, true),
  ID(true, false),
  KIND(true, false),
  SUMMARY(true, false),
  SINCE(true, false),
  GROUP(true, true),
  MEMBER(true, true),
  HOST(true, true),
  EXIT_STATUS(true, true),
  OUTPUT(true, true);

  private final boolean ofAlert;
  private final boolean optional;

  Variable(boolean ofAlert, boolean optional) {
    this.ofAlert = ofAlert;
    this.optional = optional;
  }

  /** Whether it has a value only in a request for one alert. */
  public boolean ofAlert() {
    return ofAlert;
  }

  /** Whether it may be empty. */
  boolean optional() {
    return optional;
  }

  String label() {
    return this == EXIT_STATUS ? "exitStatus" : name().toLowerCase(Locale.ROOT);
  }

  static Optional<Variable> ofLabel(String label) {
    return Arrays.stream(values()).filter(variable -> variable.label().equals(label)).findAny();
  }
}
