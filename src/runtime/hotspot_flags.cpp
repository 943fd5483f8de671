#include "runtime/hotspot_flags.h"

#include "base/format.h"
#include "base/text.h"

namespace carafe {
namespace {

// What HotSpot 17, 21 and 25 list under -XX:+PrintFlagsFinal. The locked ones are diagnostic or experimental there, or
// are retired names that 17 still takes. Each list is one string, with a space on both sides of a name, so it needs no
// relocations.
constexpr std::string_view product_switches =
    " AOTClassLinking AdjustStackSizeForTLS AggressiveHeap AlignVector AllowParallelDefineClass"
    " AllowRedefinitionToAddDeleteMethods AllowUserSignalHandlers AllowVectorizeOnDemand AlwaysActAsServerClassMachine"
    " AlwaysCompileLoopMethods AlwaysLockClassLoader AlwaysPreTouch AlwaysRestoreFPU AlwaysTenure"
    " AutoCreateSharedArchive BackgroundCompilation BlockLayoutByFrequency BlockLayoutRotateLoops"
    " C1OptimizeVirtualCallProfiling C1ProfileBranches C1ProfileCalls C1ProfileCheckcasts C1ProfileInlinedCalls"
    " C1ProfileVirtualCalls C1UpdateMethodData CICompilerCountPerCPU CITime CheckJNICalls ClassUnloading"
    " ClassUnloadingWithConcurrentMark ClipInlining CompactStrings CrashOnOutOfMemoryError CreateCoredumpOnCrash"
    " CriticalJNINatives DTraceAllocProbes DTraceMethodProbes DTraceMonitorProbes DisableAttachMechanism"
    " DisableExplicitGC DisplayVMOutputToStderr DisplayVMOutputToStdout DoEscapeAnalysis DoReserveCopyInSuperWord"
    " DontCompileHugeMethods DontYieldALot DumpReplayDataOnError DumpSharedSpaces DynamicDumpSharedSpaces"
    " EagerXrunInit EliminateAllocations EliminateAutoBox EliminateLocks EliminateNestedLocks EnableContended"
    " EnableDynamicAgentLoading ErrorFileToStderr ErrorFileToStdout EstimateArgEscape ExecutingUnitTests"
    " ExitOnOutOfMemoryError ExplicitGCInvokesConcurrent ExtendedDTraceProbes ExtensiveErrorReports"
    " FilterSpuriousWakeups FlightRecorder ForceTimeHighResolution G1PeriodicGCInvokesConcurrent"
    " G1UseAdaptiveConcRefinement G1UseAdaptiveIHOP HeapDumpAfterFullGC HeapDumpBeforeFullGC"
    " HeapDumpOnOutOfMemoryError IgnoreEmptyClassPaths IgnoreUnrecognizedVMOptions IncrementalInline Inline"
    " InlineSynchronizedMethods JavaMonitorsInStackTrace LoadExecStackDllInVMThread LoopUnswitching ManagementServer"
    " MaxFDLimit MethodFlushing NUMAStats NeverActAsServerClassMachine NeverTenure OmitStackTraceInFastThrow"
    " OptimizeFill OptimizePtrCompare OptimizeStringConcat OptoBundling OptoRegScheduling OptoScheduling"
    " PSChunkLargeArrays ParallelRefProcBalancingEnabled ParallelRefProcEnabled PartialPeelAtUnsignedTests"
    " PartialPeelLoop PerfAllowAtExitRegistration PerfBypassFileSystemCheck PerfDataSaveToFile PerfDisableSharedMem"
    " PreferContainerQuotaForCPUCount PreferInterpreterNativeStubs PreserveAllAnnotations PreserveFramePointer"
    " PrintClassHistogram PrintCodeCache PrintCodeCacheOnCompilation PrintCommandLineFlags PrintCompilation"
    " PrintConcurrentLocks PrintExtendedThreadInfo PrintFlagsFinal PrintFlagsInitial PrintFlagsRanges PrintGC"
    " PrintGCDetails PrintHeapAtSIGBREAK PrintSharedArchiveAndExit PrintSharedDictionary PrintStringTableStatistics"
    " PrintTieredEvents PrintVMOptions PrintWarnings ProfileExceptionHandlers ProfileInterpreter RangeCheckElimination"
    " ReassociateInvariants RecordDynamicDumpInfo ReduceBulkZeroing ReduceFieldZeroing ReduceInitialCardMarks"
    " ReduceSignalUsage RegisterFinalizersAtInit RelaxAccessControlCheck RequireSharedSpaces ResizePLAB ResizeTLAB"
    " RestoreMXCSROnJNICalls RestrictContended RestrictReservedStack RewriteBytecodes RewriteFrequentPairs"
    " SafepointTimeout ScavengeBeforeFullGC SegmentedCodeCache ShowCodeDetailsInExceptionMessages"
    " ShowMessageBoxOnError ShrinkHeapInSteps SplitIfBlocks StackTraceInThrowable StartAttachListener"
    " SuperWordLoopUnrollAnalysis SuperWordReductions SuppressFatalErrorMessage TLABStats ThreadPriorityVerbose"
    " TieredCompilation TimeLinearScan TrapBasedNullChecks TrapBasedRangeChecks UseAES"
    " UseAdaptiveGenerationSizePolicyAtMajorCollection UseAdaptiveGenerationSizePolicyAtMinorCollection"
    " UseAdaptiveNUMAChunkSizing UseAdaptiveSizeDecayMajorGCCost UseAdaptiveSizePolicy"
    " UseAdaptiveSizePolicyFootprintGoal UseAdaptiveSizePolicyWithSystemGC UseAddressNop UseBASE64Intrinsics"
    " UseBMI1Instructions UseBMI2Instructions UseBiasedLocking UseBimorphicInlining UseCLMUL UseCMoveUnconditionally"
    " UseCodeAging UseCodeCacheFlushing UseCompactObjectHeaders UseCompiler UseCompressedClassPointers"
    " UseCompressedOops UseCondCardMark UseContainerCpuShares UseContainerSupport UseCountLeadingZerosInstruction"
    " UseCountTrailingZerosInstruction UseCountedLoopSafepoints UseCounterDecay UseDivMod"
    " UseDynamicNumberOfCompilerThreads UseDynamicNumberOfGCThreads UseEmptySlotsInSupers UseFMA UseFPUForSpilling"
    " UseFastJNIAccessors UseFastStosb UseG1GC UseGCOverheadLimit UseHeavyMonitors UseHugeTLBFS UseInlineCaches"
    " UseInterpreter UseJumpTables UseLargePages UseLargePagesIndividualAllocation UseLinuxPosixThreadCPUClocks"
    " UseLoopCounter UseLoopInvariantCodeMotion UseLoopPredicate UseMaximumCompactionOnSystemGC UseNUMA"
    " UseNUMAInterleaving UseNewLongLShift UseNotificationThread UseOnStackReplacement UseOnlyInlinedBimorphic"
    " UseOprofile UseOptoBiasInlining UsePSAdaptiveSurvivorSizePolicy UseParallelGC UsePerfData UsePopCountInstruction"
    " UseProfiledLoopPredicate UseRTMDeopt UseRTMLocking UseSHA UseSHM UseSSE42Intrinsics UseSerialGC UseSharedSpaces"
    " UseShenandoahGC UseSignalChaining UseStoreImmI16 UseStringDeduplication UseSubwordForMaxVector UseSuperWord"
    " UseSystemMemoryBarrier UseTLAB UseThreadPriorities UseTransparentHugePages UseTypeProfile UseTypeSpeculation"
    " UseUnalignedLoadStores UseVectorCmov UseXMMForArrayCopy UseXMMForObjInit UseXmmI2D UseXmmI2F"
    " UseXmmLoadAndClearUpper UseXmmRegToRegMoveAll UseZGC VerifySharedSpaces ZCollectionIntervalOnly ZGenerational"
    " ZProactive ZUncommit ZeroTLAB ";

constexpr std::string_view product_numbers =
    " ActiveProcessorCount AdaptiveSizeDecrementScaleFactor AdaptiveSizeMajorGCDecayTimeScale"
    " AdaptiveSizePolicyCollectionCostMargin AdaptiveSizePolicyInitializingSteps AdaptiveSizePolicyOutputInterval"
    " AdaptiveSizePolicyWeight AdaptiveSizeThroughPutPolicy AdaptiveTimeWeight AliasLevel"
    " AllocateInstancePrefetchLines AllocatePrefetchDistance AllocatePrefetchInstr AllocatePrefetchLines"
    " AllocatePrefetchStepSize AllocatePrefetchStyle ArrayCopyLoadStoreMaxElem AsyncLogBufferSize AutoBoxCacheMax"
    " BCEATraceLevel BaseFootPrintEstimate BiasedLockingBulkRebiasThreshold BiasedLockingBulkRevokeThreshold"
    " BiasedLockingDecayTime BiasedLockingStartupDelay BlockLayoutMinDiamondPercentage C1InlineStackLimit"
    " C1MaxInlineLevel C1MaxInlineSize C1MaxRecursiveInlineLevel C1MaxTrivialSize CICompilerCount"
    " CodeCacheExpansionSize CompileThreshold CompilerThreadPriority CompilerThreadStackSize CompressedClassSpaceSize"
    " ConcGCThreads ConditionalMoveLimit ContendedPaddingWidth EliminateAllocationArraySizeLimit ErgoHeapSizeLimit"
    " ErrorLogTimeout FreqInlineSize FullGCHeapDumpLimit G1ConcRSHotCardLimit G1ConcRSLogCacheSize"
    " G1ConcRefinementGreenZone G1ConcRefinementRedZone G1ConcRefinementServiceIntervalMillis G1ConcRefinementThreads"
    " G1ConcRefinementThresholdStep G1ConcRefinementYellowZone G1ConfidencePercent G1HeapRegionSize G1HeapWastePercent"
    " G1MixedGCCountTarget G1PeriodicGCInterval G1RSetRegionEntries G1RSetSparseRegionEntries"
    " G1RSetUpdatingPauseTimePercent G1RefProcDrainInterval G1ReservePercent G1SATBBufferEnqueueingThresholdPercent"
    " G1SATBBufferSize G1UpdateBufferSize GCCardSizeInBytes GCDrainStackTargetSize GCHeapFreeLimit"
    " GCLockerEdenExpansionPercent GCPauseIntervalMillis GCTimeLimit GCTimeRatio HeapBaseMinAddress HeapDumpGzipLevel"
    " HeapFirstMaximumCompactionCount HeapMaximumCompactionInterval HeapSearchSteps HeapSizePerGCThread"
    " IncreaseFirstTierCompileThresholdAt InitialCodeCacheSize InitialHeapSize InitialRAMFraction InitialSurvivorRatio"
    " InitialTenuringThreshold InitiatingHeapOccupancyPercent InlineSmallCode InteriorEntryAlignment"
    " InterpreterProfilePercentage JavaPriority10_To_OSPriority JavaPriority1_To_OSPriority"
    " JavaPriority2_To_OSPriority JavaPriority3_To_OSPriority JavaPriority4_To_OSPriority JavaPriority5_To_OSPriority"
    " JavaPriority6_To_OSPriority JavaPriority7_To_OSPriority JavaPriority8_To_OSPriority JavaPriority9_To_OSPriority"
    " LargePageHeapSizeThreshold LargePageSizeInBytes LiveNodeCountInliningCutoff LockingMode LoopMaxUnroll"
    " LoopOptsCount LoopPercentProfileLimit LoopStripMiningIter LoopStripMiningIterShortLoop LoopUnrollLimit"
    " LoopUnrollMin MarkStackSize MarkStackSizeMax MarkSweepAlwaysCompactCount MarkSweepDeadRatio MaxBCEAEstimateLevel"
    " MaxBCEAEstimateSize MaxDirectMemorySize MaxGCMinorPauseMillis MaxGCPauseMillis MaxHeapFreeRatio MaxHeapSize"
    " MaxInlineLevel MaxInlineSize MaxJNILocalCapacity MaxJavaStackTraceDepth MaxJumpTableSize MaxJumpTableSparseness"
    " MaxLabelRootDepth MaxLoopPad MaxMetaspaceExpansion MaxMetaspaceFreeRatio MaxMetaspaceSize MaxNewSize"
    " MaxNodeLimit MaxRAM MaxRAMFraction MaxRecursiveInlineLevel MaxTenuringThreshold MaxTrivialSize MaxVectorSize"
    " MetaspaceSize MinHeapDeltaBytes MinHeapFreeRatio MinHeapSize MinInliningThreshold MinJumpTableSize"
    " MinMetaspaceExpansion MinMetaspaceFreeRatio MinRAMFraction MinSurvivorRatio MinTLABSize MultiArrayExpandLimit"
    " NUMAChunkResizeWeight NUMAInterleaveGranularity NUMAPageScanRate NUMASpaceResizeRate NewRatio NewSize"
    " NewSizeThreadIncrease NmethodSweepActivity NodeLimitFudgeFactor NonNMethodCodeHeapSize NonProfiledCodeHeapSize"
    " NumberOfLoopInstrToAlign ObjectAlignmentInBytes OldPLABSize OldSize OnStackReplacePercentage OptoLoopAlignment"
    " PLABWeight ParGCArrayScanChunk ParallelGCBufferWastePct ParallelGCThreads ParallelOldDeadWoodLimiterMean"
    " ParallelOldDeadWoodLimiterStdDev PartialPeelNewPhiDelta PausePadding PerBytecodeRecompilationCutoff"
    " PerBytecodeTrapLimit PerMethodRecompilationCutoff PerMethodTrapLimit PerfDataMemorySize PerfDataSamplingInterval"
    " PerfMaxStringConstLength PreTouchParallelChunkSize PrefetchCopyIntervalInBytes PrefetchFieldsAhead"
    " PrefetchScanIntervalInBytes PretenureSizeThreshold ProcessDistributionStride ProfileMaturityPercentage"
    " ProfiledCodeHeapSize PromotedPadding QueuedAllocationWarningCount RTMRetryCount RefDiscoveryPolicy"
    " ReservedCodeCacheSize SharedBaseAddress SharedSymbolTableBucketSize SoftMaxHeapSize SoftRefLRUPolicyMSPerMB"
    " StackRedPages StackReservedPages StackShadowPages StackYellowPages StartAggressiveSweepingAt"
    " StringDeduplicationAgeThreshold StringTableSize SurvivorPadding SurvivorRatio TLABAllocationWeight"
    " TLABRefillWasteFraction TLABSize TLABWasteIncrement TLABWasteTargetPercent TargetPLABWastePct"
    " TargetSurvivorRatio TenuredGenerationSizeIncrement TenuredGenerationSizeSupplement"
    " TenuredGenerationSizeSupplementDecay ThreadPriorityPolicy ThreadStackSize ThresholdTolerance"
    " Tier0BackedgeNotifyFreqLog Tier0InvokeNotifyFreqLog Tier0ProfilingStartPercentage Tier23InlineeNotifyFreqLog"
    " Tier2BackEdgeThreshold Tier2BackedgeNotifyFreqLog Tier2CompileThreshold Tier2InvokeNotifyFreqLog"
    " Tier3BackEdgeThreshold Tier3BackedgeNotifyFreqLog Tier3CompileThreshold Tier3DelayOff Tier3DelayOn"
    " Tier3InvocationThreshold Tier3InvokeNotifyFreqLog Tier3LoadFeedback Tier3MinInvocationThreshold"
    " Tier4BackEdgeThreshold Tier4CompileThreshold Tier4InvocationThreshold Tier4LoadFeedback"
    " Tier4MinInvocationThreshold TieredCompileTaskTimeout TieredRateUpdateMaxTime TieredRateUpdateMinTime"
    " TieredStopAtLevel TrackedInitializationLimit TrimNativeHeapInterval TypeProfileArgsLimit TypeProfileLevel"
    " TypeProfileMajorReceiverPercent TypeProfileParmsLimit TypeProfileSubTypeCheckCommonThreshold TypeProfileWidth"
    " UnguardOnExecutionViolation UseAVX UseSSE UserThreadWaitAttemptsAtExit VMThreadPriority VMThreadStackSize"
    " ValueMapInitialSize ValueMapMaxLoopSize ValueSearchLimit YoungGenerationSizeIncrement"
    " YoungGenerationSizeSupplement YoungGenerationSizeSupplementDecay YoungPLABSize ZMarkStackSpaceLimit"
    " ZUncommitDelay ";

constexpr std::string_view product_reals =
    " CompileThresholdScaling EscapeAnalysisTimeout G1ConcMarkStepDurationMillis G1PeriodicGCSystemLoadThreshold"
    " InitialRAMPercentage MaxRAMPercentage MinRAMPercentage SafepointTimeoutDelay SelfDestructTimer SweeperThreshold"
    " ZAllocationSpikeTolerance ZCollectionInterval ZCollectionIntervalMajor ZCollectionIntervalMinor"
    " ZFragmentationLimit ZYoungCompactionLimit ";

constexpr std::string_view product_texts =
    " AOTCache AOTCacheOutput AOTConfiguration AOTMode AllocateHeapAt ArchiveClassesAtExit CompilationMode"
    " CompileCommand CompileCommandFile CompileOnly DumpLoadedClassList ErrorFile ExtraSharedClassListFile"
    " FlightRecorderOptions HeapDumpPath InlineDataFile LogClassLoadingCauseFor MetaspaceReclaimPolicy"
    " NativeMemoryTracking OnError OnOutOfMemoryError PerfDataSaveFile ReplayDataFile SharedArchiveConfigFile"
    " SharedArchiveFile SharedClassListFile ShenandoahGCHeuristics ShenandoahGCMode StartFlightRecording TraceJVMTI ";

constexpr std::string_view locked_switches =
    " AOTAdapterCaching AOTCacheParallelRelocation AOTCompileEagerly AOTInvokeDynamicLinking AOTPrintTrainingInfo"
    " AOTRecordTraining AOTReplayTraining AOTStubCaching AOTVerifyTrainingData AbortVMOnAOTCodeFailure"
    " AbortVMOnCompilationFailure AbortVMOnSafepointTimeout AbortVMOnVMOperationTimeout AggressiveUnboxing"
    " AllowArchivingWithJavaAgent AlwaysAtomicAccesses AlwaysPreTouchStacks AlwaysRecordEvolDependencies"
    " AlwaysSafeConstructors AssertOnSuspendWaitFailure BootstrapJVMCI BytecodeVerificationLocal"
    " BytecodeVerificationRemote CIPrintCompileQueue CIPrintCompilerName CaptureBailoutInformation CheckIntrinsics"
    " CompilerDirectivesIgnoreCompileCommands CompilerDirectivesPrint CreateMinidumpOnCrash DebugInlinedCalls"
    " DebugNonSafepoints DeferInitialCardMark DelayCompilerStubsGeneration DeoptimizeNMethodBarriersALot"
    " DeoptimizeOnAllocationException DisablePrimordialThreadGuardPages DisplayVMOutput"
    " DoJVMTIVirtualThreadTransitions DumpPerfMapAtExit DumpPrivateMappingsInCore DumpSharedMappingsInCore"
    " DuplicateBackedge DynamicallyResizeSystemDictionaries EagerJVMCI EnableJVMCI EnableJVMCIProduct"
    " EnableThreadSMRStatistics EnableVectorAggressiveReboxing EnableVectorReboxing EnableVectorSupport"
    " EnableX86ECoreOpts EpsilonElasticTLAB EpsilonElasticTLABDecay ErrorLogSecondaryErrorDetails"
    " ExpandSubTypeCheckAtParseTime FoldStableValues ForceUnreachable G1EagerReclaimHumongousObjects"
    " G1EagerReclaimHumongousObjectsWithStaleRefs G1UseConcRefinement G1UsePreventiveGC G1UseReferencePrecleaning"
    " G1VerifyHeapRegionCodeRoots G1VerifyRSetsDuringFullGC GCParallelVerificationEnabled HandshakeALot"
    " IdealizeClearArrayNode ImplicitNullChecks IncrementalInlineForceCleanup IncrementalInlineMH"
    " IncrementalInlineVirtual InjectGCWorkerCreationFailure InlineArrayCopy InlineClassNatives InlineMathNatives"
    " InlineNIOCheckIndex InlineNatives InlineObjectCopy InlineObjectHash InlineReflectionGetCallerClass"
    " InlineSecondarySupersTest InlineThreadNatives InlineUnsafeOps IntelJccErratumMitigation"
    " JVMCICountersExcludeCompiler JVMCIPrintProperties LibJVMCICompilerThreadHidden LogCompilation LogEvents"
    " LogTouchedMethods LogVMOutput LoopMultiversioning MergeStores MetaspaceGuardAllocations"
    " MetaspaceHandleDeallocations OptimizeExpensiveOps OptimizeUnstableIf PauseAtExit PauseAtStartup"
    " PostLoopMultiversioning PrintAdapterHandlers PrintAssembly PrintBiasedLockingStatistics PrintBootstrap"
    " PrintCodeHeapAnalytics PrintCompilation2 PrintCompilerMemoryStatisticsAtExit PrintInlining PrintInterpreter"
    " PrintIntrinsics PrintMemoryMapAtExit PrintMetaspaceStatisticsAtExit PrintMethodData"
    " PrintMethodFlushingStatistics PrintMethodHandleStubs PrintNMTStatistics PrintNMethods PrintNativeNMethods"
    " PrintOptoAssembly PrintPreciseBiasedLockingStatistics PrintPreciseRTMLockingStatistics PrintSignatureHandlers"
    " PrintStubCode PrintTouchedMethodsAtExit PrintVMInfoAtExit ProfileDynamicTypes ReduceAllocationMerges"
    " ReduceNumberOfCompilerThreads ReplayCompiles ReplayIgnoreInitErrors ReplayReduce SafepointALot SerializeVMOutput"
    " ShenandoahAllocFailureALot ShenandoahAllowOldMarkingPreemption ShenandoahAlwaysClearSoftRefs"
    " ShenandoahCASBarrier ShenandoahCardBarrier ShenandoahCloneBarrier ShenandoahDegeneratedGC ShenandoahElasticTLAB"
    " ShenandoahEvacReserveOverflow ShenandoahGenerationalAdaptiveTenuring ShenandoahGenerationalCensusAtEvac"
    " ShenandoahGenerationalCensusIgnoreOlderCohorts ShenandoahHumongousMoves ShenandoahIUBarrier"
    " ShenandoahImplicitGCInvokesConcurrent ShenandoahLoadRefBarrier ShenandoahLoopOptsAfterExpansion"
    " ShenandoahNMethodBarrier ShenandoahOOMDuringEvacALot ShenandoahPacing ShenandoahRegionSampling"
    " ShenandoahSATBBarrier ShenandoahSelfFixing ShenandoahStackWatermarkBarrier ShenandoahSuspendibleWorkers"
    " ShenandoahUncommit ShenandoahVerify ShowCarrierFrames ShowHiddenFrames ShowRegistersOnAssert SkipTier2IfPossible"
    " SpecialArraysEquals SpecialEncodeISOArray SpecialStringCompareTo SpecialStringEquals SpecialStringIndexOf"
    " StressCCP StressCodeAging StressGCM StressIGVN StressIncrementalInlining StressLCM StressLdcRewrite"
    " StressMacroExpansion StressSecondarySupers StressUnstableIfTraps StringDeduplicationResizeALot"
    " THPStackMitigation TraceCompilerThreads TraceDeoptimization TraceSpilling TraceSuspendWaitFailures"
    " TraceTypeProfile TrustFinalNonStaticFields UnlockDiagnosticVMOptions UnlockExperimentalVMOptions"
    " UseAESCTRIntrinsics UseAESIntrinsics UseAPX UseAdler32Intrinsics UseCRC32CIntrinsics UseCRC32Intrinsics"
    " UseChaCha20Intrinsics UseCharacterCompareIntrinsics UseCopySignIntrinsic UseCpuAllocPath"
    " UseCriticalCompilerThreadPriority UseCriticalJavaThreadPriority UseDilithiumIntrinsics UseEpsilonGC"
    " UseFastUnorderedTimeStamps UseGHASHIntrinsics UseGraalJIT UseIncDec UseInlineDepthForSpeculativeTypes"
    " UseIntPolyIntrinsics UseJVMCICompiler UseJVMCINativeLibrary UseKNLSetting UseKyberIntrinsics UseLibmIntrinsic"
    " UseMD5Intrinsics UseMadvPopulateWrite UseMathExactIntrinsics UseMontgomeryMultiplyIntrinsic"
    " UseMontgomerySquareIntrinsic UseMulAddIntrinsic UseMultiplyToLenIntrinsic UseNewCode UseNewCode2 UseNewCode3"
    " UseObjectMonitorTable UsePoly1305Intrinsics UseRTMForStackLocks UseRTMXendForLockBusy UseSHA1Intrinsics"
    " UseSHA256Intrinsics UseSHA3Intrinsics UseSHA512Intrinsics UseSecondarySupersCache UseSecondarySupersTable"
    " UseSignumIntrinsic UseSquareToLenIntrinsic UseStoreStoreForCtor UseSwitchProfiling UseThreadsLockThrottleLock"
    " UseUnalignedAccesses UseVectorMacroLogic UseVectorStubs UseVectorizedHashCodeIntrinsic"
    " UseVectorizedMismatchIntrinsic UseVtableBasedCHA VMContinuations VerifyAdapterCalls VerifyAfterGC"
    " VerifyBeforeExit VerifyBeforeGC VerifyBeforeIteration VerifyDuringGC VerifyDuringStartup VerifyMethodHandles"
    " VerifyObjectStartArray VerifyReceiverTypes VerifyRememberedSets VerifySecondarySupers VerifyStringTableAtExit"
    " WhiteBoxAPI ZBufferStoreBarriers ZStressFastMediumPageAllocation ZStressRelocateInPlace ZUseMediumPageSizeRange"
    " ZVerifyForwarding ZVerifyMarking ZVerifyObjects ZVerifyRemembered ZVerifyRoots ZVerifyViews ";

constexpr std::string_view locked_numbers =
    " AOTCodeMaxSize AVX3Threshold AbortVMOnSafepointTimeoutDelay AbortVMOnVMOperationTimeoutDelay"
    " ArchiveRelocationMode ArrayAllocatorMallocLimit ArrayOperationPartialInlineSize AsyncDeflationInterval"
    " AutoVectorizationOverrideProfitability AvgMonitorsPerThreadEstimate CodeCacheMinBlockLength CodeCacheSegmentSize"
    " CodeEntryAlignment CompilerDirectivesLimit DefaultMaxRAMFraction DiagnoseSyncOnValueBasedClasses"
    " DominatorSearchLimit EliminateAllocationFieldsLimit EpsilonMaxTLABSize EpsilonMinHeapExpand"
    " EpsilonPrintHeapSteps EpsilonTLABDecayTime EpsilonUpdateCountersStep ErrorLogPrintCodeLimit"
    " G1AdaptiveIHOPNumInitialSamples G1EagerReclaimRemSetThreshold G1ExpandByPercentOfAvailable G1MaxNewSizePercent"
    " G1MixedGCLiveThresholdPercent G1NewSizePercent G1NumCardsCostSampleThreshold G1NumCodeRootsCostSampleThreshold"
    " G1NumCollectionsKeepPinned G1OldCSetGroupSize G1OldCSetRegionThresholdPercent G1RebuildRemSetChunkSize"
    " G1RemSetArrayOfCardsEntries G1RemSetCoarsenHowlBitmapToHowlFullPercent G1RemSetCoarsenHowlToFullPercent"
    " G1RemSetFreeMemoryRescheduleDelayMillis G1RemSetHowlMaxNumBuckets G1RemSetHowlNumBuckets"
    " G1RestoreRetainedRegionChunksPerWorker G1RetainRegionLiveThresholdPercent G1SummarizeRSetStatsPeriod"
    " GCLockerRetryAllocationCount GuaranteedAsyncDeflationInterval GuaranteedSafepointInterval HandshakeTimeout"
    " HotMethodDetectionLimit InitArrayShortSize InlineCacheBufferSize InlineFrequencyCount JVMCICompilerIdleDelay"
    " JVMCICounterSize JVMCIEventLogLevel JVMCIHostThreads JVMCINMethodSizeLimit JVMCIThreads"
    " JVMCIThreadsPerNativeLibraryRuntime JVMCITraceLevel LightweightFastLockingSpins LogEventsBufferEntries"
    " MallocMaxTestWords MinPassesBeforeFlush MonitorDeflationMax MonitorUnlinkBatch MonitorUsedDeflationThreshold"
    " NoAsyncDeflationProgressMax PerMethodSpecTrapLimit RTMAbortRatio RTMAbortThreshold RTMLockingCalculationDelay"
    " RTMLockingThreshold RTMSpinLoopCount RTMTotalCountIncrRate ReferencesPerThread RepeatCompilation"
    " ReplaySuppressInitializers ScavengeRootsInCode ServiceThreadCleanupInterval ShenandoahAdaptiveSampleFrequencyHz"
    " ShenandoahAdaptiveSampleSizeSeconds ShenandoahAgingCyclePeriod ShenandoahAllocSpikeFactor"
    " ShenandoahAllocationThreshold ShenandoahCoalesceChance ShenandoahControlIntervalAdjustPeriod"
    " ShenandoahControlIntervalMax ShenandoahControlIntervalMin ShenandoahCriticalFreeThreshold"
    " ShenandoahDoNotIgnoreGrowthAfterYoungCycles ShenandoahEvacReserve ShenandoahExpediteMixedThreshold"
    " ShenandoahExpeditePromotionsThreshold ShenandoahFullGCThreshold ShenandoahGarbageThreshold"
    " ShenandoahGenerationalHumongousReserve ShenandoahGenerationalMaxTenuringAge ShenandoahGenerationalMinTenuringAge"
    " ShenandoahGenerationalTenuringCohortPopulationThreshold ShenandoahGuaranteedGCInterval"
    " ShenandoahGuaranteedOldGCInterval ShenandoahGuaranteedYoungGCInterval ShenandoahHumongousThreshold"
    " ShenandoahIgnoreGarbageThreshold ShenandoahIgnoreOldGrowthBelowPercentage ShenandoahImmediateThreshold"
    " ShenandoahInitFreeThreshold ShenandoahLearningSteps ShenandoahMarkLoopStride ShenandoahMarkScanPrefetch"
    " ShenandoahMaxRegionSize ShenandoahMaxSATBBufferFlushes ShenandoahMaxYoungPercentage ShenandoahMinFreeThreshold"
    " ShenandoahMinRegionSize ShenandoahMinYoungPercentage ShenandoahMinimumOldTimeMs ShenandoahNoProgressThreshold"
    " ShenandoahOldCompactionReserve ShenandoahOldEvacRatioPercent ShenandoahOldGarbageThreshold"
    " ShenandoahPacingCycleSlack ShenandoahPacingIdleSlack ShenandoahPacingMaxDelay ShenandoahParallelRegionStride"
    " ShenandoahRegionSamplingRate ShenandoahRegionSize ShenandoahSATBBufferSize ShenandoahTargetNumRegions"
    " ShenandoahUncommitDelay ShenandoahUnloadClassesFrequency ShenandoahVerifyLevel SpecTrapLimitExtraEntries"
    " StressSeed StringDeduplicationCleanupDeadMinimum StringDeduplicationCleanupDeadPercent"
    " StringDeduplicationHashSeed StringDeduplicationInitialTableSize SuperWordAutomaticAlignment"
    " SuperWordStoreToLoadForwardingFailureDetection SuspendRetryCount SuspendRetryDelay SymbolTableSize Tier0Delay"
    " TieredOldPercentage TimerSlack UseBootstrapCallInfo VerifyArchivedFields VerifyConstraintCasts VerifyGCLevel"
    " VerifyGCStartAt WorkStealingHardSpins WorkStealingSleepMillis WorkStealingSpinToYieldRatio"
    " WorkStealingYieldsBeforeSleep X86ICacheSync ZIndexDistributorStrategy ZOldGCThreads ZStatisticsInterval"
    " ZTenuringThreshold ZYoungGCThreads hashCode ";

constexpr std::string_view locked_reals =
    " EpsilonTLABElasticity G1LastPLABAverageOccupancy G1RemSetFreeMemoryKeepExcessRatio"
    " G1RemSetFreeMemoryStepDurationMillis InlineFrequencyRatio JVMCINativeLibraryThreadFraction"
    " MinInlineFrequencyRatio ObjectCountCutOffPercent ShenandoahAdaptiveDecayFactor"
    " ShenandoahAdaptiveInitialConfidence ShenandoahAdaptiveInitialSpikeThreshold ShenandoahEvacWaste"
    " ShenandoahGenerationalTenuringMortalityRateThreshold ShenandoahMinOldGenGrowthPercent ShenandoahOldEvacWaste"
    " ShenandoahPacingSurcharge ShenandoahPromoEvacWaste StringDeduplicationGrowTableLoad"
    " StringDeduplicationShrinkTableLoad StringDeduplicationTargetTableLoad Tier0ProfileDelayFactor"
    " Tier2ProfileDelayFactor ZAsyncUnmappingLimit ";

constexpr std::string_view locked_texts =
    " AbortVMOnException AbortVMOnExceptionMessage CompilerDirectivesFile ControlIntrinsic DisableIntrinsic"
    " JVMCILibDumpJNIConfig JVMCILibPath JVMCINativeLibraryErrorFile LogFile MallocLimit PauseAtStartupFile"
    " PrintAssemblyOptions VerifyGCType VerifySubSet ";

void for_each_list(FunctionRef<void(std::string_view names, FlagKind kind, bool is_product)> visit) {
  visit(product_switches, FlagKind::switch_, true);
  visit(product_numbers, FlagKind::number, true);
  visit(product_reals, FlagKind::real, true);
  visit(product_texts, FlagKind::text, true);
  visit(locked_switches, FlagKind::switch_, false);
  visit(locked_numbers, FlagKind::number, false);
  visit(locked_reals, FlagKind::real, false);
  visit(locked_texts, FlagKind::text, false);
}

}  // namespace

std::optional<HotSpotFlag> find_hotspot_flag(std::string_view name) {
  if (name.find(' ') != std::string_view::npos) return std::nullopt;
  std::string word = format(" {} ", name);
  std::optional<HotSpotFlag> found;
  for_each_list([&](std::string_view names, FlagKind kind, bool is_product) {
    size_t at = found ? std::string_view::npos : names.find(word);
    if (at != std::string_view::npos) found = {names.substr(at + 1, name.size()), kind, is_product};
  });
  return found;
}

void for_each_hotspot_flag(FunctionRef<void(const HotSpotFlag&)> visit) {
  for_each_list([&](std::string_view names, FlagKind kind, bool is_product) {
    for (std::string_view name : split_at(names.substr(1, names.size() - 2), ' ')) visit({name, kind, is_product});
  });
}

}  // namespace carafe
