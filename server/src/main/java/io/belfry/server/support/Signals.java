package io.belfry.server.support;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/**
 * Catches signals. The JDK exports {@code sun.misc.Signal} for want of another way, but naming it
 * draws a compiler warning that cannot be suppressed, hence the reflection.
 */
public final class Signals {
  private Signals() {}

  /** Replaces the JVM's own response. Returns false if this platform does not allow that. */
  public static boolean handle(String name, Runnable action) {
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      MethodHandle run =
          MethodHandles.publicLookup()
              .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
              .bindTo(action);
      signal
          .getMethod("handle", signal, handler)
          .invoke(
              null,
              signal.getConstructor(String.class).newInstance(name),
              MethodHandleProxies.asInterfaceInstance(
                  handler, MethodHandles.dropArguments(run, 0, signal)));
      return true;
    } catch (ReflectiveOperationException unavailable) {
      return false;
    }
  }

  /** The number that this platform gives to a signal such as {@code TERM}. */
  public static int number(String name) {
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      return (int)
          signal
              .getMethod("getNumber")
              .invoke(signal.getConstructor(String.class).newInstance(name));
    } catch (ReflectiveOperationException unknown) {
      throw new IllegalArgumentException("This platform has no SIG" + name, unknown);
    }
  }

  /** Whether a set of signals, in the form that Linux shows under /proc, holds this one. */
  public static boolean contains(long set, int number) {
    return (set >>> (number - 1) & 1) != 0;
  }
}
