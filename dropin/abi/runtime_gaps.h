// The calls that our libcudart lacks, each with the suffix of its twin. Each says so, and fails.
#pragma once

// clang-format off
#define PTXKIT_RUNTIME_GAPS(X) \
  X(__cudaRegisterHostVar, none) X(__cudaRegisterUnifiedTable, none) X(cudaArrayGetInfo, none) X(cudaArrayGetMemoryRequirements, none) \
  X(cudaArrayGetPlane, none) X(cudaArrayGetSparseProperties, none) X(cudaCreateSurfaceObject, none) X(cudaCreateTextureObject, none) \
  X(cudaDestroyExternalMemory, none) X(cudaDestroyExternalSemaphore, none) X(cudaDestroySurfaceObject, none) X(cudaDestroyTextureObject, none) \
  X(cudaDeviceFlushGPUDirectRDMAWrites, none) X(cudaDeviceGetGraphMemAttribute, none) X(cudaDeviceGetNvSciSyncAttributes, none) \
  X(cudaDeviceGetP2PAttribute, none) X(cudaDeviceGetTexture1DLinearMaxWidth, none) X(cudaDeviceGraphMemTrim, none) \
  X(cudaDeviceRegisterAsyncNotification, none) X(cudaDeviceSetGraphMemAttribute, none) X(cudaDeviceUnregisterAsyncNotification, none) \
  X(cudaEGLStreamConsumerAcquireFrame, none) X(cudaEGLStreamConsumerConnect, none) X(cudaEGLStreamConsumerConnectWithFlags, none) \
  X(cudaEGLStreamConsumerDisconnect, none) X(cudaEGLStreamConsumerReleaseFrame, none) X(cudaEGLStreamProducerConnect, none) \
  X(cudaEGLStreamProducerDisconnect, none) X(cudaEGLStreamProducerPresentFrame, none) X(cudaEGLStreamProducerReturnFrame, none) \
  X(cudaEventCreateFromEGLSync, none) X(cudaExternalMemoryGetMappedBuffer, none) X(cudaExternalMemoryGetMappedMipmappedArray, none) \
  X(cudaFreeArray, none) X(cudaFreeMipmappedArray, none) X(cudaGLGetDevices, none) X(cudaGLMapBufferObject, none) X(cudaGLMapBufferObjectAsync, none) \
  X(cudaGLRegisterBufferObject, none) X(cudaGLSetBufferObjectMapFlags, none) X(cudaGLSetGLDevice, none) X(cudaGLUnmapBufferObject, none) \
  X(cudaGLUnmapBufferObjectAsync, none) X(cudaGLUnregisterBufferObject, none) X(cudaGetChannelDesc, none) X(cudaGetExportTable, none) \
  X(cudaGetMipmappedArrayLevel, none) X(cudaGetSurfaceObjectResourceDesc, none) X(cudaGetTextureObjectResourceDesc, none) \
  X(cudaGetTextureObjectResourceViewDesc, none) X(cudaGetTextureObjectTextureDesc, none) X(cudaGraphAddExternalSemaphoresSignalNode, none) \
  X(cudaGraphAddExternalSemaphoresWaitNode, none) X(cudaGraphAddMemAllocNode, none) X(cudaGraphAddMemFreeNode, none) \
  X(cudaGraphAddMemcpyNodeFromSymbol, none) X(cudaGraphAddMemcpyNodeToSymbol, none) X(cudaGraphAddNode, none) X(cudaGraphChildGraphNodeGetGraph, none) \
  X(cudaGraphConditionalHandleCreate, none) X(cudaGraphDebugDotPrint, none) X(cudaGraphDestroyNode, none) X(cudaGraphEventRecordNodeGetEvent, none) \
  X(cudaGraphEventRecordNodeSetEvent, none) X(cudaGraphEventWaitNodeGetEvent, none) X(cudaGraphEventWaitNodeSetEvent, none) \
  X(cudaGraphExecChildGraphNodeSetParams, none) X(cudaGraphExecEventRecordNodeSetEvent, none) X(cudaGraphExecEventWaitNodeSetEvent, none) \
  X(cudaGraphExecExternalSemaphoresSignalNodeSetParams, none) X(cudaGraphExecExternalSemaphoresWaitNodeSetParams, none) \
  X(cudaGraphExecMemcpyNodeSetParams1D, none) X(cudaGraphExecMemcpyNodeSetParamsFromSymbol, none) X(cudaGraphExecMemcpyNodeSetParamsToSymbol, none) \
  X(cudaGraphExecNodeSetParams, none) X(cudaGraphExternalSemaphoresSignalNodeGetParams, none) X(cudaGraphExternalSemaphoresSignalNodeSetParams, none) \
  X(cudaGraphExternalSemaphoresWaitNodeGetParams, none) X(cudaGraphExternalSemaphoresWaitNodeSetParams, none) X(cudaGraphHostNodeGetParams, none) \
  X(cudaGraphHostNodeSetParams, none) X(cudaGraphKernelNodeCopyAttributes, none) X(cudaGraphKernelNodeGetAttribute, none) \
  X(cudaGraphKernelNodeGetParams, none) X(cudaGraphKernelNodeSetAttribute, none) X(cudaGraphMemAllocNodeGetParams, none) \
  X(cudaGraphMemFreeNodeGetParams, none) X(cudaGraphMemcpyNodeGetParams, none) X(cudaGraphMemcpyNodeSetParams, none) \
  X(cudaGraphMemcpyNodeSetParams1D, none) X(cudaGraphMemcpyNodeSetParamsFromSymbol, none) X(cudaGraphMemcpyNodeSetParamsToSymbol, none) \
  X(cudaGraphMemsetNodeGetParams, none) X(cudaGraphMemsetNodeSetParams, none) X(cudaGraphNodeFindInClone, none) X(cudaGraphNodeGetDependencies, none) \
  X(cudaGraphNodeGetDependentNodes, none) X(cudaGraphNodeGetEnabled, none) X(cudaGraphNodeSetEnabled, none) X(cudaGraphNodeSetParams, none) \
  X(cudaGraphRemoveDependencies, none) X(cudaGraphicsEGLRegisterImage, none) X(cudaGraphicsGLRegisterBuffer, none) \
  X(cudaGraphicsGLRegisterImage, none) X(cudaGraphicsMapResources, none) X(cudaGraphicsResourceGetMappedEglFrame, none) \
  X(cudaGraphicsResourceGetMappedMipmappedArray, none) X(cudaGraphicsResourceGetMappedPointer, none) X(cudaGraphicsResourceSetMapFlags, none) \
  X(cudaGraphicsSubResourceGetMappedArray, none) X(cudaGraphicsUnmapResources, none) X(cudaGraphicsUnregisterResource, none) \
  X(cudaGraphicsVDPAURegisterOutputSurface, none) X(cudaGraphicsVDPAURegisterVideoSurface, none) X(cudaImportExternalMemory, none) \
  X(cudaImportExternalSemaphore, none) X(cudaIpcCloseMemHandle, none) X(cudaIpcGetEventHandle, none) X(cudaIpcGetMemHandle, none) \
  X(cudaIpcOpenEventHandle, none) X(cudaIpcOpenMemHandle, none) X(cudaLibraryGetUnifiedFunction, none) X(cudaMalloc3DArray, none) \
  X(cudaMallocArray, none) X(cudaMallocMipmappedArray, none) X(cudaMemPoolExportPointer, none) X(cudaMemPoolExportToShareableHandle, none) \
  X(cudaMemPoolImportFromShareableHandle, none) X(cudaMemPoolImportPointer, none) X(cudaMemRangeGetAttribute, none) X(cudaMemRangeGetAttributes, none) \
  X(cudaMemcpy2DArrayToArray, ptds) X(cudaMemcpy2DFromArray, ptds) X(cudaMemcpy2DFromArrayAsync, ptsz) X(cudaMemcpy2DToArray, ptds) \
  X(cudaMemcpy2DToArrayAsync, ptsz) X(cudaMemcpy3DBatchAsync, ptsz) X(cudaMemcpy3DPeer, ptds) X(cudaMemcpy3DPeerAsync, ptsz) \
  X(cudaMemcpyArrayToArray, ptds) X(cudaMemcpyBatchAsync, ptsz) X(cudaMemcpyFromArray, ptds) X(cudaMemcpyFromArrayAsync, ptsz) \
  X(cudaMemcpyToArray, ptds) X(cudaMemcpyToArrayAsync, ptsz) X(cudaMipmappedArrayGetMemoryRequirements, none) \
  X(cudaMipmappedArrayGetSparseProperties, none) X(cudaSignalExternalSemaphoresAsync, ptsz) X(cudaVDPAUGetDevice, none) \
  X(cudaVDPAUSetVDPAUDevice, none) X(cudaWaitExternalSemaphoresAsync, ptsz)

#define PTXKIT_RUNTIME_GAPS_13(X) \
  X(__cudaGetProcAddress, none) X(cudaDevResourceGenerateDesc, none) X(cudaDevSmResourceSplit, none) X(cudaDevSmResourceSplitByCount, none) \
  X(cudaDeviceGetDevResource, none) X(cudaDeviceGetExecutionCtx, none) X(cudaDeviceGetHostAtomicCapabilities, none) \
  X(cudaDeviceGetP2PAtomicCapabilities, none) X(cudaExecutionCtxDestroy, none) X(cudaExecutionCtxGetDevResource, none) \
  X(cudaExecutionCtxGetDevice, none) X(cudaExecutionCtxGetId, none) X(cudaExecutionCtxRecordEvent, none) X(cudaExecutionCtxStreamCreate, none) \
  X(cudaExecutionCtxSynchronize, none) X(cudaExecutionCtxWaitEvent, none) X(cudaFuncGetParamCount, none) X(cudaGraphConditionalHandleCreate_v2, none) \
  X(cudaGraphExecGetId, none) X(cudaGraphGetId, none) X(cudaGraphNodeGetContainingGraph, none) X(cudaGraphNodeGetLocalId, none) \
  X(cudaGraphNodeGetParams, none) X(cudaGraphNodeGetToolsId, none) X(cudaGreenCtxCreate, none) X(cudaLaunchHostFunc_v2, ptsz) X(cudaLogsCurrent, none) \
  X(cudaLogsDumpToFile, none) X(cudaLogsDumpToMemory, none) X(cudaLogsRegisterCallback, none) X(cudaLogsUnregisterCallback, none) \
  X(cudaMemDiscardAndPrefetchBatchAsync, ptsz) X(cudaMemDiscardBatchAsync, ptsz) X(cudaMemGetLocationInfo, none) X(cudaMemPrefetchBatchAsync, ptsz) \
  X(cudaMemSetMemPool, none) X(cudaMemcpy3DWithAttributesAsync, ptsz) X(cudaMemcpyWithAttributesAsync, ptsz) X(cudaStreamBeginRecaptureToGraph, ptsz) \
  X(cudaStreamGetDevResource, ptsz) X(cudaSubgridCreate, none) X(cudaSubgridWorkerGridCreate, none) X(cudaSubgridWorksetCreate, none)

#define PTXKIT_RUNTIME_GAPS_12(X) \
  X(cudaGraphAddNode_v2, none) X(cudaGraphNodeGetDependencies_v2, none) X(cudaGraphNodeGetDependentNodes_v2, none) \
  X(cudaGraphRemoveDependencies_v2, none) X(cudaLaunchCooperativeKernelMultiDevice, none) X(cudaSetDoubleForDevice, none) \
  X(cudaSetDoubleForHost, none) X(cudaSignalExternalSemaphoresAsync_v2, ptsz) X(cudaThreadGetCacheConfig, none) X(cudaThreadSetCacheConfig, none) \
  X(cudaWaitExternalSemaphoresAsync_v2, ptsz)
// clang-format on
