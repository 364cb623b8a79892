/** Decides what goes into the history, and holds it until the database has it. */
@NullMarked
package io.belfry.monitor.decide.history;

import org.jspecify.annotations.NullMarked;
