/** Runs any program as a watched member, and reports its end: start at {@link Runner}. */
@NullMarked
package io.belfry.server.run;

import org.jspecify.annotations.NullMarked;
