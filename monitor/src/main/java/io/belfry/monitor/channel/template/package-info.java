/** A webhook's templates: their variables, and how values are escaped. */
@NullMarked
package io.belfry.monitor.channel.template;

import org.jspecify.annotations.NullMarked;
