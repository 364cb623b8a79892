/** The log of a single process. */
@NullMarked
package io.belfry.push.log.memory;

import org.jspecify.annotations.NullMarked;
