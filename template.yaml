AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: wakewhen, durable watches for AI agents

Parameters:
  Architecture:
    Type: String
    Default: arm64
    AllowedValues: [arm64, x86_64]
    Description: The same value must be given to sam build.
  ResponseMode:
    Type: String
    Default: streaming
    AllowedValues: [streaming, buffered]
    Description: Buffered ends every wait at 25 seconds. It is for sam local and emulators.
  PublicUrl:
    Type: String
    Default: ""
    AllowedPattern: ^(https?://\S*[^/\s])?$
    ConstraintDescription: must be empty, or an http(s) URL with no slash at its end
    Description: The service's address, for the links in replies. If empty, the address of each request is used.
  AllowHosts:
    Type: String
    Default: ""
    Description: Comma-separated private hosts or networks that watches may reach. Otherwise only public addresses are allowed.
  BrowserEndpoint:
    Type: String
    Default: ""
    NoEcho: true
    AllowedPattern: ^((wss?|https?)://.+)?$
    ConstraintDescription: must be empty, or a ws(s) or http(s) URL
    Description: A remote browser's CDP endpoint, for pages built by JavaScript.
  MinIntervalSeconds:
    Type: Number
    Default: 30
    MinValue: 0
    Description: The shortest interval between checks.
  MaxWatches:
    Type: Number
    Default: 100
    MinValue: 0
    Description: Live page watches for each organisation.
  MaxMonitors:
    Type: Number
    Default: 5
    MinValue: 0
    Description: Live monitors for each person.
  MaxDailyToolCalls:
    Type: Number
    Default: 2000
    MinValue: 0
    Description: Tool calls for each person in a day.
  MaxPreviewsPerMinute:
    Type: Number
    Default: 30
    MinValue: 0
    Description: Previews for each key in a minute.
  MaxWaitersPerWatch:
    Type: Number
    Default: 20
    MinValue: 0
    Description: Waiters on one watch. Each is a running function.
  MaxWaiters:
    Type: Number
    Default: 0
    MinValue: 0
    Description: Waiters on all watches together, up to half of the account's Lambda concurrency. 0 means that half.
  AuditRetentionDays:
    Type: Number
    Default: 90
    MinValue: 0
    Description: How long audit records are kept.
  RequestsPerSecond:
    Type: Number
    Default: 100
    MinValue: 1
    Description: The API's steady rate limit, for all callers together.
  RequestBurst:
    Type: Number
    Default: 200
    MinValue: 1
    Description: The API's burst limit, for all callers together.
  CheckMemoryMb:
    Type: Number
    Default: 1024
    MinValue: 1024
    MaxValue: 10240
    Description: Memory for the check function. Its share of a CPU grows with it. A new account allows at most 3008.
  LogRetentionDays:
    Type: Number
    Default: 30
    AllowedValues: [1, 3, 7, 14, 30, 60, 90, 180, 365]
    Description: How long logs are kept.
  AlarmTopicArn:
    Type: String
    Default: ""
    AllowedPattern: ^(arn:[^:]+:sns:.+)?$
    ConstraintDescription: must be empty, or an SNS topic's ARN
    Description: An SNS topic that is told of alarms.

Conditions:
  Streaming: !Equals [!Ref ResponseMode, streaming]
  HasAlarmTopic: !Not [!Equals [!Ref AlarmTopicArn, ""]]

Globals:
  Function:
    Runtime: python3.13
    Architectures: [!Ref Architecture]
    Handler: app.handler
    Layers: [!Ref Core]
    MemorySize: 256
    LoggingConfig:
      LogGroup: !Ref Logs
      LogFormat: JSON
      ApplicationLogLevel: INFO
      # Lambda's own log lines for each invocation would cost more than the line that a check writes.
      SystemLogLevel: WARN
    Environment:
      Variables:
        # Never set on AWS. sam local passes on only the variables that are named here.
        AWS_ENDPOINT_URL: !Ref AWS::NoValue
        MAX_WAITERS: !Ref MaxWaiters
        POWERTOOLS_SERVICE_NAME: !Ref AWS::StackName
        RESPONSE_MODE: !Ref ResponseMode
        TABLE_NAME: !Ref Table
        VAULT_KEY_ARN: !GetAtt VaultKey.Arn
        WAKEWHEN_ALLOW_HOSTS: !Ref AllowHosts
        WAKEWHEN_AUDIT_RETENTION_DAYS: !Ref AuditRetentionDays
        WAKEWHEN_BROWSER: !Ref BrowserEndpoint
        WAKEWHEN_MAX_DAILY_TOOL_CALLS: !Ref MaxDailyToolCalls
        WAKEWHEN_MAX_MONITORS: !Ref MaxMonitors
        WAKEWHEN_MAX_PREVIEWS_PER_MINUTE: !Ref MaxPreviewsPerMinute
        WAKEWHEN_MAX_WAITERS_PER_WATCH: !Ref MaxWaitersPerWatch
        WAKEWHEN_MAX_WATCHES: !Ref MaxWatches
        WAKEWHEN_MIN_INTERVAL_SECONDS: !Ref MinIntervalSeconds
        WAKEWHEN_PUBLIC_URL: !Ref PublicUrl

Resources:
  # Data. The table and the key that encrypts its secrets both outlive the stack, unless its first deploy fails.

  Table:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - {AttributeName: p, AttributeType: S}
        - {AttributeName: "n", AttributeType: S}
        - {AttributeName: l, AttributeType: S}
        - {AttributeName: d, AttributeType: "N"}
      KeySchema:
        - {AttributeName: p, KeyType: HASH}
        - {AttributeName: "n", KeyType: RANGE}
      GlobalSecondaryIndexes:
        - IndexName: due
          KeySchema:
            - {AttributeName: l, KeyType: HASH}
            - {AttributeName: d, KeyType: RANGE}
          Projection: {ProjectionType: KEYS_ONLY}
      TimeToLiveSpecification: {AttributeName: t, Enabled: true}
      StreamSpecification: {StreamViewType: NEW_IMAGE}
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}
      # Deletion protection would stop a failed first deploy from rolling back, so `wakewhen org` turns it on.

  VaultKey:
    Type: AWS::KMS::Key
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      Description: !Sub Credentials, webhook secrets and idempotent replies of ${AWS::StackName}
      EnableKeyRotation: true
      KeyPolicy:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {AWS: !Sub "arn:${AWS::Partition}:iam::${AWS::AccountId}:root"}
            Action: kms:*
            Resource: "*"

  # Timers and delivery

  # Deleting a group deletes its schedules.
  Schedules:
    Type: AWS::Scheduler::ScheduleGroup
    Properties:
      Name: !Ref AWS::StackName

  Ticks:
    Type: AWS::SQS::Queue
    Properties:
      # A tick is a delayed message that starts a check. One much older than SQS's longest delay, 900 s, is stale.
      MessageRetentionPeriod: 1200
      VisibilityTimeout: 100

  Webhooks:
    Type: AWS::SQS::Queue
    Properties:
      MessageRetentionPeriod: 345600
      VisibilityTimeout: 180
      # A day of backoff is 35 tries, after which deliver gives up by itself.
      RedrivePolicy: {deadLetterTargetArn: !GetAtt DeadLetters.Arn, maxReceiveCount: 60}

  DeadLetters:
    Type: AWS::SQS::Queue
    Properties:
      MessageRetentionPeriod: 1209600

  Bus:
    Type: AWS::Events::EventBus
    Properties:
      Name: !Ref AWS::StackName

  # The API. It has no access log and no tracing, because paths hold secrets.

  Gateway:
    Type: AWS::Serverless::Api
    Properties:
      Name: !Ref AWS::StackName
      StageName: prod
      OpenApiVersion: 3.0.1
      EndpointConfiguration: {Type: REGIONAL}
      # Without this, a change of ResponseMode would never reach the stage.
      AlwaysDeploy: true
      MethodSettings:
        - HttpMethod: "*"
          ResourcePath: /*
          ThrottlingRateLimit: !Ref RequestsPerSecond
          ThrottlingBurstLimit: !Ref RequestBurst
      GatewayResponses:
        DEFAULT_4XX:
          ResponseTemplates:
            application/json: '{"error": {"code": "invalid_request", "message": "The gateway could not read this request. See /openapi.json."}}'
        DEFAULT_5XX:
          StatusCode: "503"
          ResponseTemplates:
            application/json: '{"error": {"code": "unavailable", "message": "The service is busy, slow or failing. Try again shortly."}}'
        MISSING_AUTHENTICATION_TOKEN:
          StatusCode: "404"
          ResponseTemplates:
            application/json: '{"error": {"code": "not_found", "message": "There is no such route. See /openapi.json."}}'
        REQUEST_TOO_LARGE:
          StatusCode: "413"
          ResponseTemplates:
            application/json: '{"error": {"code": "too_large", "message": "The request is too large. Send at most 512 KB."}}'
        THROTTLED:
          StatusCode: "429"
          ResponseTemplates:
            application/json: '{"error": {"code": "limit_reached", "message": "The service has too many requests. Try again shortly."}}'
      # The routes that stream are written out, as an Api event's ResponseTransferMode cannot depend on a parameter.
      MergeDefinitions: true
      DefinitionBody:
        openapi: 3.0.1
        info: {title: !Ref AWS::StackName, version: "1"}
        paths:
          /v1/wait:
            post:
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streaming, STREAM, BUFFERED]
                timeoutInMillis: !If [Streaming, 900000, 29000]
                uri: !If
                  - Streaming
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${WaitFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${WaitFunction.Arn}/invocations
          /v1/inbox:
            get:
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streaming, STREAM, BUFFERED]
                timeoutInMillis: !If [Streaming, 900000, 29000]
                uri: !If
                  - Streaming
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${WaitFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${WaitFunction.Arn}/invocations
          /v1/watches/{ref}/events:
            get:
              parameters: [{name: ref, in: path, required: true, schema: {type: string}}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streaming, STREAM, BUFFERED]
                timeoutInMillis: !If [Streaming, 900000, 29000]
                uri: !If
                  - Streaming
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${WaitFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${WaitFunction.Arn}/invocations
          /m/{proxy+}:
            get:
              parameters: [{name: proxy, in: path, required: true, schema: {type: string}}]
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streaming, STREAM, BUFFERED]
                timeoutInMillis: !If [Streaming, 900000, 29000]
                uri: !If
                  - Streaming
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${WaitFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${WaitFunction.Arn}/invocations
          /mcp:
            post:
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streaming, STREAM, BUFFERED]
                timeoutInMillis: !If [Streaming, 900000, 29000]
                uri: !If
                  - Streaming
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${McpFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${McpFunction.Arn}/invocations
            # MCP clients send a GET to open a stream of server messages. There is none, so they must get a 405.
            get:
              responses: {}
              x-amazon-apigateway-integration:
                type: aws_proxy
                httpMethod: POST
                responseTransferMode: !If [Streaming, STREAM, BUFFERED]
                timeoutInMillis: !If [Streaming, 900000, 29000]
                uri: !If
                  - Streaming
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2021-11-15/functions/${McpFunction.Arn}/response-streaming-invocations
                  - !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${McpFunction.Arn}/invocations

  WaitPermission:
    Type: AWS::Lambda::Permission
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref WaitFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Gateway}/*

  McpPermission:
    Type: AWS::Lambda::Permission
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref McpFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Gateway}/*

  # Functions

  Core:
    Type: AWS::Serverless::LayerVersion
    Metadata:
      BuildMethod: makefile
      BuildArchitecture: !Ref Architecture
      ContextPath: !Sub layers/core/${Architecture}
    Properties:
      LayerName: !Sub ${AWS::StackName}-core
      ContentUri: layers/core
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [!Ref Architecture]
      RetentionPolicy: Delete

  ApiFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/api
      Role: !GetAtt ApiRole.Arn
      MemorySize: 1024
      # Longer than the gateway waits, so that a slow start finishes, and a retry with its idempotency key finds it.
      Timeout: 60
      Environment:
        Variables:
          CHECK_FUNCTION_ARN: !GetAtt CheckFunction.Arn
      Events:
        Root: {Type: Api, Properties: {RestApiId: !Ref Gateway, Method: get, Path: "/"}}
        Pages: {Type: Api, Properties: {RestApiId: !Ref Gateway, Method: get, Path: "/{proxy+}"}}
        Get: {Type: Api, Properties: {RestApiId: !Ref Gateway, Method: get, Path: "/v1/{proxy+}"}}
        Post: {Type: Api, Properties: {RestApiId: !Ref Gateway, Method: post, Path: "/v1/{proxy+}"}}
        Put: {Type: Api, Properties: {RestApiId: !Ref Gateway, Method: put, Path: "/v1/{proxy+}"}}
        Delete: {Type: Api, Properties: {RestApiId: !Ref Gateway, Method: delete, Path: "/v1/{proxy+}"}}
        Channel: {Type: Api, Properties: {RestApiId: !Ref Gateway, Method: post, Path: "/c/{proxy+}"}}
        # /v1/watches/{ref}/events makes its parent paths gateway resources, which /v1/{proxy+} then no longer matches.
        List: {Type: Api, Properties: {RestApiId: !Ref Gateway, Method: get, Path: "/v1/watches"}}
        Start: {Type: Api, Properties: {RestApiId: !Ref Gateway, Method: post, Path: "/v1/watches"}}
        Show: {Type: Api, Properties: {RestApiId: !Ref Gateway, Method: get, Path: "/v1/watches/{ref}"}}
        Edit: {Type: Api, Properties: {RestApiId: !Ref Gateway, Method: patch, Path: "/v1/watches/{ref}"}}
        Cancel: {Type: Api, Properties: {RestApiId: !Ref Gateway, Method: delete, Path: "/v1/watches/{ref}"}}
        Read: {Type: Api, Properties: {RestApiId: !Ref Gateway, Method: get, Path: "/v1/watches/{ref}/{proxy+}"}}
        Act: {Type: Api, Properties: {RestApiId: !Ref Gateway, Method: post, Path: "/v1/watches/{ref}/{proxy+}"}}

  WaitFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/wait
      Role: !GetAtt WaitRole.Arn
      MemorySize: 128
      Timeout: !If [Streaming, 900, 29]
      Environment:
        Variables:
          AWS_LAMBDA_EXEC_WRAPPER: !If [Streaming, /opt/bin/stream, !Ref AWS::NoValue]

  McpFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/mcp
      Role: !GetAtt ApiRole.Arn
      MemorySize: 512
      Timeout: !If [Streaming, 320, 60]
      Environment:
        Variables:
          AWS_LAMBDA_EXEC_WRAPPER: !If [Streaming, /opt/bin/stream, !Ref AWS::NoValue]
          CHECK_FUNCTION_ARN: !GetAtt CheckFunction.Arn

  OauthFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/oauth
      Role: !GetAtt ApiRole.Arn
      MemorySize: 512
      Timeout: 29
      Environment:
        Variables:
          CHECK_FUNCTION_ARN: !GetAtt CheckFunction.Arn
      Events:
        Metadata: {Type: Api, Properties: {RestApiId: !Ref Gateway, Method: get, Path: "/.well-known/{proxy+}"}}
        MetadataCors: {Type: Api, Properties: {RestApiId: !Ref Gateway, Method: options, Path: "/.well-known/{proxy+}"}}
        Authorize: {Type: Api, Properties: {RestApiId: !Ref Gateway, Method: get, Path: "/authorize"}}
        AuthorizeByForm: {Type: Api, Properties: {RestApiId: !Ref Gateway, Method: post, Path: "/authorize"}}
        Token: {Type: Api, Properties: {RestApiId: !Ref Gateway, Method: post, Path: "/token"}}
        TokenCors: {Type: Api, Properties: {RestApiId: !Ref Gateway, Method: options, Path: "/token"}}
        Register: {Type: Api, Properties: {RestApiId: !Ref Gateway, Method: post, Path: "/register"}}
        RegisterCors: {Type: Api, Properties: {RestApiId: !Ref Gateway, Method: options, Path: "/register"}}
        Revoke: {Type: Api, Properties: {RestApiId: !Ref Gateway, Method: post, Path: "/revoke"}}
        RevokeCors: {Type: Api, Properties: {RestApiId: !Ref Gateway, Method: options, Path: "/revoke"}}
        Callback: {Type: Api, Properties: {RestApiId: !Ref Gateway, Method: get, Path: "/callback/{proxy+}"}}

  CheckFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/check
      Role: !GetAtt CheckRole.Arn
      MemorySize: !Ref CheckMemoryMb
      Timeout: 95
      Environment:
        Variables:
          TICK_QUEUE_URL: !Ref Ticks
      EventInvokeConfig: {MaximumEventAgeInSeconds: 300, MaximumRetryAttempts: 1}
      Events:
        Ticks:
          Type: SQS
          Properties:
            Queue: !GetAtt Ticks.Arn
            # The checks of a batch run at the same time, so Lambda bills one wait for all their sites.
            BatchSize: 10
            MaximumBatchingWindowInSeconds: 5
            FunctionResponseTypes: [ReportBatchItemFailures]

  DispatchFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/dispatch
      Role: !GetAtt DispatchRole.Arn
      MemorySize: 512
      Timeout: 120
      Environment:
        Variables:
          BUS_NAME: !Ref Bus
          CHECK_FUNCTION_ARN: !GetAtt CheckFunction.Arn
          SCHEDULE_GROUP: !Ref Schedules
          SCHEDULER_ROLE_ARN: !GetAtt SchedulerRole.Arn
          TICK_QUEUE_URL: !Ref Ticks
          WEBHOOK_QUEUE_URL: !Ref Webhooks
      Events:
        Notices:
          Type: DynamoDB
          Properties:
            Stream: !GetAtt Table.StreamArn
            StartingPosition: TRIM_HORIZON
            BatchSize: 25
            ParallelizationFactor: 4
            FilterCriteria:
              Filters:
                - Pattern: '{"eventName": ["INSERT"], "dynamodb": {"NewImage": {"l": {"S": ["pending"]}}}}'
            FunctionResponseTypes: [ReportBatchItemFailures]
            # A retry holds up its shard, and the sweep dispatches whatever is given up here.
            MaximumRetryAttempts: 3
            DestinationConfig:
              OnFailure: {Destination: !GetAtt DeadLetters.Arn}

  SweepFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/sweep
      Role: !GetAtt SweepRole.Arn
      MemorySize: 512
      Timeout: 120
      EventInvokeConfig: {MaximumEventAgeInSeconds: 60, MaximumRetryAttempts: 0}
      Environment:
        Variables:
          BUS_NAME: !Ref Bus
          CHECK_FUNCTION_ARN: !GetAtt CheckFunction.Arn
          SCHEDULE_GROUP: !Ref Schedules
          SCHEDULER_ROLE_ARN: !GetAtt SchedulerRole.Arn
          TICK_QUEUE_URL: !Ref Ticks
          WEBHOOK_QUEUE_URL: !Ref Webhooks
      Events:
        # An EventBridge rule, so that the sweep does not depend on Scheduler, whose lost schedules it restores.
        EachMinute:
          Type: Schedule
          Properties: {Schedule: rate(1 minute)}

  DeliverFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/deliver
      Role: !GetAtt DeliverRole.Arn
      Timeout: 30
      Environment:
        Variables:
          WEBHOOK_QUEUE_URL: !Ref Webhooks
      Events:
        Webhooks:
          Type: SQS
          Properties:
            Queue: !GetAtt Webhooks.Arn
            # One at a time, so that a dead receiver holds up no other.
            BatchSize: 1
            FunctionResponseTypes: [ReportBatchItemFailures]

  # Permissions. A partition's first letter says what it holds: w watches, l lists of them, q counters, b waiters,
  # n inboxes, a the audit log, i idempotent replies, k keys' hashes, t people's tokens for apps, c chat destinations,
  # e endpoints' backoff, s subscriptions to MCP events, and o organisations with their keys, policies and credentials.
  # One statement must allow all the partitions that a transaction writes.

  WatchPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Every function logs, reads watches, and commits an expiry or an upgrade that it finds due.
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
            Resource: !GetAtt Logs.Arn
          - Effect: Allow
            Action: ["dynamodb:GetItem", "dynamodb:BatchGetItem", "dynamodb:Query"]
            Resource: !GetAtt Table.Arn
            Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["w#*", "q#*"]}}
          - Effect: Allow
            Action: ["dynamodb:PutItem", "dynamodb:UpdateItem", "dynamodb:DeleteItem"]
            Resource: !GetAtt Table.Arn
            Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["w#*", "l#*", "q#*"]}}

  DispatchPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Wake waiters, fill inboxes, push events, and set and clear timers.
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: ["dynamodb:Query", "dynamodb:PutItem"]
            Resource: !GetAtt Table.Arn
            Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["b#*"]}}
          - Effect: Allow
            Action: ["dynamodb:GetItem", "dynamodb:BatchGetItem", "dynamodb:Query", "dynamodb:PutItem"]
            Resource: !GetAtt Table.Arn
            Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["w#*", "n#*"]}}
          - Effect: Allow
            Action: ["dynamodb:GetItem", "dynamodb:Query", "dynamodb:PutItem", "dynamodb:DeleteItem"]
            Resource: !GetAtt Table.Arn
            Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["s#*"]}}
          - Effect: Allow
            Action: ["events:PutEvents"]
            Resource: !GetAtt Bus.Arn
          - Effect: Allow
            Action: ["sqs:SendMessage"]
            Resource: [!GetAtt Ticks.Arn, !GetAtt Webhooks.Arn]
          - Effect: Allow
            Action: ["scheduler:CreateSchedule", "scheduler:UpdateSchedule", "scheduler:DeleteSchedule"]
            Resource: !Sub arn:${AWS::Partition}:scheduler:${AWS::Region}:${AWS::AccountId}:schedule/${Schedules}/*
          - Effect: Allow
            Action: ["iam:PassRole"]
            Resource: !GetAtt SchedulerRole.Arn
            Condition: {StringEquals: {"iam:PassedToService": scheduler.amazonaws.com}}

  ApiRole:
    Type: AWS::IAM::Role
    Properties:
      Description: The api, mcp and oauth functions serve the same use cases.
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}
      ManagedPolicyArns: [!Ref WatchPolicy]
      Policies:
        - PolicyName: own
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action:
                  - dynamodb:GetItem
                  - dynamodb:BatchGetItem
                  - dynamodb:Query
                  - dynamodb:PutItem
                  - dynamodb:UpdateItem
                  - dynamodb:DeleteItem
                  - dynamodb:ConditionCheckItem
                Resource: !GetAtt Table.Arn
                Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["w#*", "l#*", "q#*", "b#*", "n#*", "a#*", "i#*", "k#*", "t#*", "c#*", "s#*", "o#*"]}}
              - Effect: Allow
                Action: ["dynamodb:Query"]
                Resource: !Sub ${Table.Arn}/index/due
              - Effect: Allow
                Action: ["kms:GenerateDataKey", "kms:Decrypt"]
                Resource: !GetAtt VaultKey.Arn
              - Effect: Allow
                Action: ["lambda:InvokeFunction"]
                Resource: !GetAtt CheckFunction.Arn
              - Effect: Allow
                Action: ["lambda:GetAccountSettings"]
                Resource: "*"

  WaitRole:
    Type: AWS::IAM::Role
    Properties:
      Description: The wait function checks keys, reads inboxes and registers waiters.
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}
      ManagedPolicyArns: [!Ref WatchPolicy]
      Policies:
        - PolicyName: own
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["dynamodb:GetItem", "dynamodb:Query", "dynamodb:PutItem", "dynamodb:DeleteItem"]
                Resource: !GetAtt Table.Arn
                Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["b#*"]}}
              - Effect: Allow
                Action: ["dynamodb:GetItem", "dynamodb:BatchGetItem", "dynamodb:Query"]
                Resource: !GetAtt Table.Arn
                Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["w#*", "l#*", "n#*", "k#*", "o#*"]}}
              - Effect: Allow
                Action: ["dynamodb:PutItem"]
                Resource: !GetAtt Table.Arn
                Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["a#*"]}}
              - Effect: Allow
                Action: ["lambda:GetAccountSettings"]
                Resource: "*"

  CheckRole:
    Type: AWS::IAM::Role
    Properties:
      Description: The check function handles untrusted pages and scripts, so it may write no key or policy.
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}
      ManagedPolicyArns: [!Ref WatchPolicy]
      Policies:
        - PolicyName: own
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["dynamodb:GetItem", "dynamodb:BatchGetItem", "dynamodb:Query"]
                Resource: !GetAtt Table.Arn
                Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["l#*", "o#*", "t#*"]}}
              # A tool call is counted and audited in one transaction.
              - Effect: Allow
                Action: ["dynamodb:PutItem", "dynamodb:UpdateItem"]
                Resource: !GetAtt Table.Arn
                Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["q#*", "a#*"]}}
              # It refreshes a person's tokens for an app, and encrypts the new ones.
              - Effect: Allow
                Action: ["dynamodb:PutItem", "dynamodb:DeleteItem"]
                Resource: !GetAtt Table.Arn
                Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["t#*"]}}
              - Effect: Allow
                Action: ["kms:GenerateDataKey"]
                Resource: !GetAtt VaultKey.Arn
                Condition: {"Null": {"kms:EncryptionContext:signIn": "false"}}
              - Effect: Allow
                Action: ["kms:Decrypt"]
                Resource: !GetAtt VaultKey.Arn
                Condition: {"Null": {"kms:EncryptionContext:credential": "false"}}
              - Effect: Allow
                Action: ["sqs:SendMessage", "sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes"]
                Resource: !GetAtt Ticks.Arn

  DispatchRole:
    Type: AWS::IAM::Role
    Properties:
      Description: The dispatch function reads the stream.
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}
      ManagedPolicyArns: [!Ref WatchPolicy, !Ref DispatchPolicy]
      Policies:
        - PolicyName: own
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["dynamodb:DescribeStream", "dynamodb:GetRecords", "dynamodb:GetShardIterator"]
                Resource: !GetAtt Table.StreamArn
              - Effect: Allow
                Action: ["dynamodb:ListStreams"]
                Resource: "*"
              - Effect: Allow
                Action: ["sqs:SendMessage"]
                Resource: !GetAtt DeadLetters.Arn

  SweepRole:
    Type: AWS::IAM::Role
    Properties:
      Description: The sweep function finds what is due, and finishes the deletion of keys.
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}
      ManagedPolicyArns: [!Ref WatchPolicy, !Ref DispatchPolicy]
      Policies:
        - PolicyName: own
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["dynamodb:Query"]
                Resource: !Sub ${Table.Arn}/index/due
              - Effect: Allow
                Action: ["dynamodb:Query"]
                Resource: !GetAtt Table.Arn
                Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["l#*"]}}
              - Effect: Allow
                Action: ["dynamodb:GetItem", "dynamodb:BatchGetItem", "dynamodb:DeleteItem"]
                Resource: !GetAtt Table.Arn
                Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["o#*"]}}

  DeliverRole:
    Type: AWS::IAM::Role
    Properties:
      Description: The deliver function posts webhooks and chat messages, and postpones their next try.
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}
      ManagedPolicyArns: [!Ref WatchPolicy]
      Policies:
        - PolicyName: own
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["kms:Decrypt"]
                Resource: !GetAtt VaultKey.Arn
                Condition: {"Null": {"kms:EncryptionContext:webhook": "false"}}
              - Effect: Allow
                Action: ["kms:Decrypt"]
                Resource: !GetAtt VaultKey.Arn
                Condition: {"Null": {"kms:EncryptionContext:destination": "false"}}
              - Effect: Allow
                Action: ["dynamodb:GetItem"]
                Resource: !GetAtt Table.Arn
                Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["c#*"]}}
              - Effect: Allow
                Action: ["dynamodb:GetItem", "dynamodb:PutItem", "dynamodb:DeleteItem"]
                Resource: !GetAtt Table.Arn
                Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["e#*"]}}
              - Effect: Allow
                Action: ["dynamodb:GetItem", "dynamodb:Query", "dynamodb:PutItem", "dynamodb:DeleteItem"]
                Resource: !GetAtt Table.Arn
                Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["s#*"]}}
              # It checks that a subscriber still has access.
              - Effect: Allow
                Action: ["dynamodb:GetItem", "dynamodb:BatchGetItem"]
                Resource: !GetAtt Table.Arn
                Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["o#*"]}}
              - Effect: Allow
                Action:
                  - sqs:ReceiveMessage
                  - sqs:DeleteMessage
                  - sqs:GetQueueAttributes
                  - sqs:ChangeMessageVisibility
                Resource: !GetAtt Webhooks.Arn

  SchedulerRole:
    Type: AWS::IAM::Role
    Properties:
      Description: Watches' schedules invoke check.
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: scheduler.amazonaws.com}
            Action: sts:AssumeRole
            Condition:
              StringEquals: {"aws:SourceAccount": !Ref AWS::AccountId, "aws:SourceArn": !GetAtt Schedules.Arn}
      Policies:
        - PolicyName: own
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["lambda:InvokeFunction"]
                Resource: !GetAtt CheckFunction.Arn

  # Logs, alarms and the dashboard

  Logs:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: !Ref LogRetentionDays

  RequestErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A request was answered with a 5xx by a function or the gateway.
      Namespace: AWS/ApiGateway
      MetricName: 5XXError
      Dimensions: [{Name: ApiName, Value: !Ref AWS::StackName}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: !If [HasAlarmTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]

  CheckErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The check function itself failed. A site that fails is not counted here.
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions: [{Name: FunctionName, Value: !Ref CheckFunction}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: !If [HasAlarmTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]

  SweepErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The sweep failed.
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions: [{Name: FunctionName, Value: !Ref SweepFunction}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: !If [HasAlarmTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]

  RecordErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A queued tick, an outbox entry or a webhook could not be processed, and will be tried again.
      Namespace: wakewhen
      MetricName: Faults
      Dimensions: [{Name: service, Value: !Ref AWS::StackName}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: !If [HasAlarmTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]

  DeadLettersAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A webhook or a batch of the stream was given up on.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !GetAtt DeadLetters.QueueName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: !If [HasAlarmTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]

  StreamAgeAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Events take over a minute to be dispatched.
      Namespace: AWS/Lambda
      MetricName: IteratorAge
      Dimensions: [{Name: FunctionName, Value: !Ref DispatchFunction}]
      Statistic: Maximum
      Period: 60
      EvaluationPeriods: 3
      ComparisonOperator: GreaterThanThreshold
      Threshold: 60000
      TreatMissingData: notBreaching
      AlarmActions: !If [HasAlarmTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]

  LateChecksAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Checks start later than the one minute that Scheduler may take. Look for throttles.
      Namespace: wakewhen
      MetricName: Lateness
      Dimensions: [{Name: service, Value: !Ref AWS::StackName}]
      ExtendedStatistic: p90
      Period: 300
      EvaluationPeriods: 2
      ComparisonOperator: GreaterThanThreshold
      Threshold: 62000
      TreatMissingData: notBreaching
      AlarmActions: !If [HasAlarmTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]

  DroppedTicksAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Checks were skipped because their ticks arrived too late. Look for throttles.
      Namespace: wakewhen
      MetricName: DroppedTicks
      Dimensions: [{Name: service, Value: !Ref AWS::StackName}]
      Statistic: Sum
      Period: 60
      EvaluationPeriods: 15
      DatapointsToAlarm: 2
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: !If [HasAlarmTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]

  CheckThrottlesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Lambda refused to run check. Raise the account's concurrency quota.
      Namespace: AWS/Lambda
      MetricName: Throttles
      Dimensions: [{Name: FunctionName, Value: !Ref CheckFunction}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: !If [HasAlarmTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]

  DroppedFiringsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Scheduler gave up on a firing of a watch's schedule.
      Namespace: AWS/Scheduler
      MetricName: InvocationDroppedCount
      Dimensions: [{Name: ScheduleGroup, Value: !Ref Schedules}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: !If [HasAlarmTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]

  SilentSweepAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: No sweep has run for ten minutes, so nothing recovers lost timers and events.
      Namespace: AWS/Lambda
      MetricName: Invocations
      Dimensions: [{Name: FunctionName, Value: !Ref SweepFunction}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 2
      ComparisonOperator: LessThanThreshold
      Threshold: 1
      # Silence shows as INSUFFICIENT_DATA. A new alarm starts in that state, so a first deploy notifies nobody.
      TreatMissingData: missing
      InsufficientDataActions: !If [HasAlarmTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]
      AlarmActions: !If [HasAlarmTopic, [!Ref AlarmTopicArn], !Ref AWS::NoValue]

  Dashboard:
    Type: AWS::CloudWatch::Dashboard
    Properties:
      DashboardName: !Sub ${AWS::StackName}-${AWS::Region}
      DashboardBody: !Sub |
        {"widgets": [
          {"type": "alarm", "width": 24, "height": 3, "properties": {"title": "Is it healthy?", "alarms": [
            "${RequestErrorsAlarm.Arn}", "${CheckErrorsAlarm.Arn}", "${SweepErrorsAlarm.Arn}",
            "${RecordErrorsAlarm.Arn}", "${DeadLettersAlarm.Arn}", "${StreamAgeAlarm.Arn}",
            "${LateChecksAlarm.Arn}", "${DroppedTicksAlarm.Arn}", "${CheckThrottlesAlarm.Arn}",
            "${DroppedFiringsAlarm.Arn}", "${SilentSweepAlarm.Arn}"]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Checks", "region": "${AWS::Region}", "stat": "Sum", "period": 60, "metrics": [
              ["wakewhen", "Checks", "service", "${AWS::StackName}"],
              ["wakewhen", "Triggers", "service", "${AWS::StackName}"],
              ["wakewhen", "Failures", "service", "${AWS::StackName}"],
              ["wakewhen", "DroppedTicks", "service", "${AWS::StackName}"],
              ["AWS/Lambda", "Invocations", "FunctionName", "${CheckFunction}", {"label": "invocations of check"}],
              ["AWS/Lambda", "Invocations", "FunctionName", "${SweepFunction}", {"label": "sweeps"}]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Requests", "region": "${AWS::Region}", "stat": "Sum", "period": 60, "metrics": [
              ["AWS/ApiGateway", "Count", "ApiName", "${AWS::StackName}"],
              ["AWS/ApiGateway", "4XXError", "ApiName", "${AWS::StackName}"],
              ["AWS/ApiGateway", "5XXError", "ApiName", "${AWS::StackName}"],
              ["AWS/Lambda", "Invocations", "FunctionName", "${WaitFunction}", {"label": "waits and inbox reads"}],
              ["AWS/Lambda", "Invocations", "FunctionName", "${McpFunction}", {"label": "MCP"}],
              ["AWS/Lambda", "Invocations", "FunctionName", "${OauthFunction}", {"label": "OAuth"}]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Waiters and checks at once", "region": "${AWS::Region}", "stat": "Maximum", "period": 60, "metrics": [
              ["AWS/Lambda", "ConcurrentExecutions", {"label": "the whole account"}],
              ["wakewhen", "WaitersTurnedAway", "service", "${AWS::StackName}", {"stat": "Sum"}],
              ["AWS/Lambda", "ConcurrentExecutions", "FunctionName", "${WaitFunction}", {"label": "wait"}],
              ["AWS/Lambda", "ConcurrentExecutions", "FunctionName", "${McpFunction}", {"label": "mcp"}],
              ["AWS/Lambda", "ConcurrentExecutions", "FunctionName", "${CheckFunction}", {"label": "check"}]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Is anything late? Checks", "region": "${AWS::Region}", "stat": "p99", "period": 60, "metrics": [
              ["wakewhen", "Lateness", "service", "${AWS::StackName}", {"stat": "p50"}],
              ["wakewhen", "Lateness", "service", "${AWS::StackName}"],
              ["wakewhen", "CheckTime", "service", "${AWS::StackName}"]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Is anything late? Events", "region": "${AWS::Region}", "stat": "Maximum", "period": 60, "metrics": [
              ["wakewhen", "DeliveryLag", "service", "${AWS::StackName}"],
              ["AWS/Lambda", "IteratorAge", "FunctionName", "${DispatchFunction}"]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Queues", "region": "${AWS::Region}", "stat": "Maximum", "period": 60, "metrics": [
              ["AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName", "${Ticks.QueueName}", {"label": "ticks past due"}],
              ["AWS/SQS", "ApproximateNumberOfMessagesNotVisible", "QueueName", "${Webhooks.QueueName}", {"label": "deliveries to retry"}],
              ["AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName", "${DeadLetters.QueueName}", {"label": "dead letters"}]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "What is failing? Errors", "region": "${AWS::Region}", "stat": "Sum", "period": 60, "metrics": [
              ["AWS/Lambda", "Errors", "FunctionName", "${ApiFunction}", {"label": "api"}],
              ["AWS/Lambda", "Errors", "FunctionName", "${WaitFunction}", {"label": "wait"}],
              ["AWS/Lambda", "Errors", "FunctionName", "${McpFunction}", {"label": "mcp"}],
              ["AWS/Lambda", "Errors", "FunctionName", "${OauthFunction}", {"label": "oauth"}],
              ["AWS/Lambda", "Errors", "FunctionName", "${CheckFunction}", {"label": "check"}],
              ["AWS/Lambda", "Errors", "FunctionName", "${DispatchFunction}", {"label": "dispatch"}],
              ["AWS/Lambda", "Errors", "FunctionName", "${SweepFunction}", {"label": "sweep"}],
              ["AWS/Lambda", "Errors", "FunctionName", "${DeliverFunction}", {"label": "deliver"}],
              ["wakewhen", "Faults", "service", "${AWS::StackName}"]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "What is failing? Throttles", "region": "${AWS::Region}", "stat": "Sum", "period": 60, "metrics": [
              ["AWS/Lambda", "Throttles", "FunctionName", "${ApiFunction}", {"label": "api"}],
              ["AWS/Lambda", "Throttles", "FunctionName", "${WaitFunction}", {"label": "wait"}],
              ["AWS/Lambda", "Throttles", "FunctionName", "${McpFunction}", {"label": "mcp"}],
              ["AWS/Lambda", "Throttles", "FunctionName", "${OauthFunction}", {"label": "oauth"}],
              ["AWS/Lambda", "Throttles", "FunctionName", "${CheckFunction}", {"label": "check"}],
              ["AWS/Lambda", "Throttles", "FunctionName", "${DispatchFunction}", {"label": "dispatch"}],
              ["AWS/Lambda", "Throttles", "FunctionName", "${SweepFunction}", {"label": "sweep"}],
              ["AWS/Lambda", "Throttles", "FunctionName", "${DeliverFunction}", {"label": "deliver"}]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "What is failing? Schedules", "region": "${AWS::Region}", "stat": "Sum", "period": 60, "metrics": [
              ["AWS/Scheduler", "TargetErrorCount", "ScheduleGroup", "${Schedules}"],
              ["AWS/Scheduler", "InvocationThrottleCount", "ScheduleGroup", "${Schedules}"],
              ["AWS/Scheduler", "InvocationDroppedCount", "ScheduleGroup", "${Schedules}"]]}},
          {"type": "metric", "width": 24, "height": 6, "properties": {
            "title": "Inboxes, webhooks and chat", "region": "${AWS::Region}", "stat": "Sum", "period": 60, "metrics": [
              ["wakewhen", "DeliveryLag", "service", "${AWS::StackName}", {"stat": "SampleCount", "label": "commits whose events were dispatched"}],
              ["AWS/SQS", "NumberOfMessagesSent", "QueueName", "${Webhooks.QueueName}", {"label": "deliveries queued"}],
              ["AWS/SQS", "NumberOfMessagesReceived", "QueueName", "${Webhooks.QueueName}", {"label": "attempts"}],
              ["AWS/SQS", "NumberOfMessagesDeleted", "QueueName", "${Webhooks.QueueName}", {"label": "deliveries finished"}]]}},
          {"type": "log", "width": 12, "height": 6, "properties": {
            "title": "Failing watches", "region": "${AWS::Region}", "view": "table",
            "query": "SOURCE '${Logs}' | filter ispresent(failure) | stats count() as checks by ref, failure | sort checks desc"}},
          {"type": "log", "width": 12, "height": 6, "properties": {
            "title": "Latest errors", "region": "${AWS::Region}", "view": "table",
            "query": "SOURCE '${Logs}' | filter level = 'ERROR' or log_level = 'ERROR' | fields @timestamp, @logStream, @message | sort @timestamp desc | limit 20"}}
        ]}

Outputs:
  Url:
    Description: The service
    Value: !Sub https://${Gateway}.execute-api.${AWS::Region}.${AWS::URLSuffix}/prod
  NextStep:
    Description: Makes an organisation and its first key
    Value: !Sub wakewhen org create NAME --stack ${AWS::StackName}
  BusName:
    Description: The EventBridge bus that receives every event
    Value: !Ref Bus
  TableName:
    Value: !Ref Table
  VaultKeyArn:
    Value: !GetAtt VaultKey.Arn
  DashboardName:
    Value: !Ref Dashboard
