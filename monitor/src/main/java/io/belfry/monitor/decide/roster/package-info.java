/** Finds joins, leaves and deaths by comparing observations with the stored roster. */
@NullMarked
package io.belfry.monitor.decide.roster;

import org.jspecify.annotations.NullMarked;
