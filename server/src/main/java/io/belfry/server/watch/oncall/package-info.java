/** What on-call does about an alert: acknowledging and silencing. */
@NullMarked
package io.belfry.server.watch.oncall;

import org.jspecify.annotations.NullMarked;
