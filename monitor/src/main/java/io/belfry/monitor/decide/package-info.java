/** The configuration that decisions follow. The sub-packages decide, with no I/O and no clock. */
@NullMarked
package io.belfry.monitor.decide;

import org.jspecify.annotations.NullMarked;
